/* Small things that every file needs. */
#ifndef RIDGE_BASE_COMMON_H
#define RIDGE_BASE_COMMON_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* A macro's value as a string. */
#define TEXT_OF(macro) TEXT_OF_TOKEN(macro)
#define TEXT_OF_TOKEN(token) #token
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* An integer or choice that the user left open. An open real number is NAN. */
enum { UNSET = -1 };

#define KIB 1024.0
#define MIB (1024.0 * KIB)
#define GIB (1024.0 * MIB)
#define GIGA 1e9
#define TERA 1e12
#define MILLI 1e-3
#define MICRO 1e-6
#define BITS_PER_BYTE 8.0
#define PERCENT 100.0
#define SECONDS_PER_MINUTE 60.0
#define SECONDS_PER_HOUR 3600.0
#define SECONDS_PER_DAY 86400.0

/* Unlike fmin and fmax these compile to one instruction, and they do not skip NaN. */
static inline double min_of(double a, double b)
{
    return a < b ? a : b;
}

static inline double max_of(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return min_of(max_of(value, low), high);
}

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

static inline int clamp_int(int value, int low, int high)
{
    return min_int(max_int(value, low), high);
}

/* For qsort(): below, at or above 0 as `a` is to `b`. */
static inline int order_of(double a, double b)
{
    return (a > b) - (a < b);
}

static inline int divide_up(int value, int divisor)
{
    return value / divisor + (value % divisor > 0);
}

static inline int greatest_common_divisor(int a, int b)
{
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

static inline double gbps_of(double bytes_per_s)
{
    return bytes_per_s * BITS_PER_BYTE / GIGA;
}

static inline double bytes_per_s_of(double gbps)
{
    return gbps * GIGA / BITS_PER_BYTE;
}

/* The ending of "GPU%s". */
static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static inline int int_or(int value, int fallback)
{
    return value == UNSET ? fallback : value;
}

static inline double number_or(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

#endif
