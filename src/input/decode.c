#include "input/decode.h"

#include <string.h>

/* Returns the length of the byte order mark. */
static size_t detect_encoding(struct decoder *decoder, const unsigned char *bytes, size_t length)
{
    decoder->encoding = ENCODING_UTF8;
    if (length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) {
        return 3;
    }
    if (length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        decoder->encoding = bytes[0] == 0xff ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
        return 2;
    }
    /* Without a mark, UTF-16 shows as ASCII with every other byte zero. */
    if (length >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) {
        decoder->encoding = ENCODING_UTF16_LE;
    } else if (length >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]) {
        decoder->encoding = ENCODING_UTF16_BE;
    }
    return 0;
}

static size_t encode_utf8(uint32_t code_point, char *out)
{
    static const uint32_t LEADS[] = {0, 0, 0xc0, 0xe0, 0xf0};
    const size_t length =
        1U + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    for (size_t i = length - 1; i > 0; i--) {
        out[i] = (char)(0x80U | (code_point & 0x3fU));
        code_point >>= 6U;
    }
    out[0] = (char)(LEADS[length] | code_point);
    return length;
}

static size_t decode_utf16(struct decoder *decoder, const unsigned char *bytes, size_t length,
                           char *out)
{
    enum { HIGH = 0xd800, LOW = 0xdc00, KIND_MASK = 0xfc00, REPLACEMENT = 0xfffd };
    const size_t high_byte = decoder->encoding == ENCODING_UTF16_LE;
    size_t used = 0;
    for (size_t i = 0; i + 1 < length; i += 2) {
        const uint32_t unit = (uint32_t)bytes[i + high_byte] << 8U | bytes[i + 1 - high_byte];
        const uint32_t high = decoder->high_surrogate;
        decoder->high_surrogate = 0;
        if (high && (unit & KIND_MASK) == LOW) {
            used += encode_utf8(0x10000 + ((high - HIGH) << 10U) + (unit - LOW), out + used);
            continue;
        }
        if (high) {
            used += encode_utf8(REPLACEMENT, out + used);
        }
        if ((unit & KIND_MASK) == HIGH) {
            decoder->high_surrogate = unit;
        } else {
            used += encode_utf8((unit & KIND_MASK) == LOW ? REPLACEMENT : unit, out + used);
        }
    }
    return used;
}

/* CR CR LF, which a file gets from being converted twice, is one line end too. */
static size_t unify_line_ends(struct decoder *decoder, char *text, size_t length)
{
    if (!decoder->after_carriage_return && !memchr(text, '\r', length)) {
        return length;
    }
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        const char c = text[i];
        const bool doubled = c == '\r' && i + 1 < length && text[i + 1] == '\n';
        if (!decoder->after_carriage_return || (c != '\n' && !doubled)) {
            text[used++] = (char)(c == '\r' ? '\n' : c);
        }
        decoder->after_carriage_return = c == '\r';
    }
    return used;
}

size_t decode_block(struct decoder *decoder, const char *block, size_t length, char *out)
{
    const unsigned char *bytes = (const unsigned char *)block;
    if (decoder->encoding == ENCODING_UNKNOWN) {
        const size_t mark_bytes = detect_encoding(decoder, bytes, length);
        bytes += mark_bytes;
        length -= mark_bytes;
    }
    if (decoder->encoding == ENCODING_UTF8) {
        memcpy(out, bytes, length);
    } else {
        length = decode_utf16(decoder, bytes, length, out);
    }
    return unify_line_ends(decoder, out, length);
}
