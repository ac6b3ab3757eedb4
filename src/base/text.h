/* ASCII-minded helpers that do not depend on the locale. */
#ifndef RIDGE_BASE_TEXT_H
#define RIDGE_BASE_TEXT_H

#include "base/arena.h"

#include <string.h>

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return !*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0);
}

bool text_ends(const char *text, const char *suffix);
bool text_equal_nocase(const char *a, const char *b);
bool text_starts_nocase(const char *text, const char *prefix);
const char *text_find_nocase(const char *text, const char *part);
const char *text_skip_spaces(const char *text);
/* In place. Returns the first character that is not a space. */
char *text_trim(char *text);
/* Trimmed copies of the parts, empty ones included. */
struct text_list text_split(struct arena *arena, const char *text, char separator);
/* "a, b or c", with " or " as `last_separator`. */
const char *text_join(struct arena *arena, const char *const *items, size_t count,
                      const char *last_separator);

/* Names match whatever their case, and whichever of '-', '_' and ' ' parts their words. */
int name_compare(const char *a, const char *b);

static inline bool name_equal(const char *a, const char *b)
{
    /* Searches mostly meet names that differ at their first small letter. */
    return (*a == *b || *a < 'a' || *b < 'a') && name_compare(a, b) == 0;
}

/* Looser: those three are passed over, so "AllReduce" is "all-reduce". */
bool name_same_letters(const char *a, const char *b);
const char *name_skip_separators(const char *name);
size_t name_count(const char *const *names);
/* The index in a NULL-ended list, or UNSET. */
int name_index(const char *name, const char *const *names);
/* The likeliest candidate for a mistyped name; NULL only if there are no candidates. */
const char *name_nearest(const char *name, const char *const *candidates, size_t count);
/* The same, but NULL unless it is much like the name. */
const char *name_alike(const char *name, const char *const *candidates, size_t count);
/* Ends "'x' is unknown": "; did you mean y?", or "." if no candidate is at all like it. */
const char *name_guess(struct arena *arena, const char *name, const char *const *candidates,
                       size_t count);

/* Decodes one character and returns its length, or 0 if the bytes are not valid UTF-8. */
size_t utf8_decode(const char *text, uint32_t *code_point);
/* False for controls, and for marks that reorder or break lines. */
bool is_printable(uint32_t code_point);
/* Characters, not bytes. */
size_t utf8_length(const char *text);

#endif
