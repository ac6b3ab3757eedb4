/* Removes what terminals, launchers and log collectors add to a tool's output. */
#ifndef RIDGE_INPUT_LINE_CLEANER_H
#define RIDGE_INPUT_LINE_CLEANER_H

#include "base/common.h"

enum { MAX_HOST_BYTES = 128 };

struct clean_line {
    char *text; /* trimmed; a prompt's command if `is_prompt` */
    size_t length;
    int indent;
    bool is_prompt;
    int rank;                  /* from the prefix of srun or mpirun, or UNSET */
    char host[MAX_HOST_BYTES]; /* from the prefix of pdsh or kubectl or from a prompt, or "" */
};

/* Changes `text`, which is NUL-ended, in place. */
void line_clean(char *text, size_t length, struct clean_line *out);

/*
 * "alpha: text" may be pdsh's prefix or a tool's own words, so line_clean() leaves it. This takes
 * it as a host, and returns false if the line has no such start.
 */
bool line_take_plain_host(const struct clean_line *line, struct clean_line *out);

/* "Jan 31 08:00:00 node01 kernel: text", with any form of date or none. */
bool is_syslog_kernel_line(const char *text);

/* The length of the host name at `text`, or 0 if it has none or, where asked, holds no digit. */
size_t host_name_length(const char *text, bool needs_digit);

#endif
