/* A cluster's calibrated constants, which keep their meaning when the catalog is refitted. */
#ifndef RIDGE_HARDWARE_SAVED_CONSTANTS_H
#define RIDGE_HARDWARE_SAVED_CONSTANTS_H

#include "base/error.h"
#include "hardware/constants.h"

struct saved_constant {
    const char *name;
    double value;
    double catalog; /* the catalog's value when it was saved; NAN for a bare number */
    int line;       /* in the file that it was read from */
};

struct saved_constants LIST_OF(struct saved_constant);

/* The name that the catalog has for it today. */
const char *saved_constant_name(const struct saved_constant *saved);

/*
 * Moves the constant as far from today's value as `saved` was from the catalog's: by the same
 * ratio, or the same difference if it may be 0. Applying it again changes nothing.
 */
bool saved_constant_apply(const struct saved_constant *saved, const char *path,
                          struct constants *constants, struct error *error);

#endif
