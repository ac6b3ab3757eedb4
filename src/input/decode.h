/* A file's bytes as UTF-8 with LF line ends, a block at a time. Private to input/. */
#ifndef RIDGE_INPUT_DECODE_H
#define RIDGE_INPUT_DECODE_H

#include "base/common.h"

enum encoding { ENCODING_UNKNOWN, ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

/* Zeroed at the start of a file. */
struct decoder {
    enum encoding encoding;
    uint32_t high_surrogate;
    bool after_carriage_return;
};

/* Decoded text is at most this many times longer, plus one character. */
enum { DECODE_GROWTH = 3, DECODE_SLACK_BYTES = 4 };

/* Returns the bytes written. Every block but the last must have an even length. */
size_t decode_block(struct decoder *decoder, const char *block, size_t length, char *out);

#endif
