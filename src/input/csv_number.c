/* Numbers as spreadsheets of any locale print them. */
#include "input/csv.h"

#include "base/number.h"
#include "base/text.h"

enum { GROUP_DIGITS = 3, MAX_NUMBER_BYTES = 96 };

/* The bytes of the thousands separator at `text`, or 0. */
static size_t separator_bytes(const char *text, char mark)
{
    /* Space, apostrophe, no-break space, narrow no-break space, thin space, typeset apostrophe. */
    static const char *const SEPARATORS[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    if (*text == (mark == '.' ? ',' : '.')) {
        return 1;
    }
    for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
        if (text_starts(text, SEPARATORS[i])) {
            return strlen(SEPARATORS[i]);
        }
    }
    return 0;
}

/* Copies the digits before the decimal mark. NULL if they are grouped, but not in threes. */
static const char *copy_whole_part(const char *text, char mark, char *plain, size_t *length)
{
    const bool leading_zero = *text == '0';
    for (bool is_first = true;; is_first = false) {
        size_t digits = 0;
        for (; is_digit(*text); digits++) {
            plain[(*length)++] = *text++;
        }
        if (!is_first && digits != GROUP_DIGITS) {
            return NULL;
        }
        const size_t skipped = *text && *text != mark ? separator_bytes(text, mark) : 0;
        if (skipped == 0) {
            return text;
        }
        if (digits == 0 || digits > GROUP_DIGITS || leading_zero) {
            return NULL;
        }
        text += skipped;
    }
}

bool csv_parse_marked(const char *text, char mark, double *out)
{
    char plain[MAX_NUMBER_BYTES];
    size_t length = 0;
    if (strlen(text) >= sizeof plain) {
        return false;
    }
    if (*text == '-' || *text == '+') {
        plain[length++] = *text++;
    }
    text = copy_whole_part(text, mark, plain, &length);
    if (!text) {
        return false;
    }
    if (*text == mark) {
        plain[length++] = '.';
        text++;
    }
    memcpy(plain + length, text, strlen(text) + 1);
    return number_parse(plain, out);
}
