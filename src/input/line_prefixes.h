/* The times, ranks and hosts that stand before a line. Private to line_cleaner.c. */
#ifndef RIDGE_INPUT_LINE_PREFIXES_H
#define RIDGE_INPUT_LINE_PREFIXES_H

#include "base/text.h"
#include "input/line_cleaner.h"

/* Returns what follows them, and sets the line's rank and host if they name one. */
char *line_skip_prefixes(char *text, struct clean_line *line);

static inline void set_host(struct clean_line *line, const char *name, size_t length)
{
    if (length < MAX_HOST_BYTES) {
        memcpy(line->host, name, length);
        line->host[length] = '\0';
    }
}

static inline char *after_space(char *text)
{
    return *text == ' ' ? text + 1 : text;
}

static inline bool is_label_end(const char *text)
{
    return text[0] == ':' && (text[1] == ' ' || text[1] == '\t' || text[1] == '\0');
}

/* Far quicker than reading a host name, and true of few lines. */
static inline bool may_have_label(const char *text)
{
    const char *colon = strchr(text, ':');
    return colon && is_label_end(colon);
}

#endif
