/* The models' empirical constants: named, bounded and documented in catalog/constants/. */
#ifndef RIDGE_HARDWARE_CONSTANTS_H
#define RIDGE_HARDWARE_CONSTANTS_H

#include "base/arena.h"

struct constant {
    const char *name; /* "collective.nvlink_efficiency": the area, then the constant */
    double value;
    double uncalibrated; /* its value before a cluster file changed it; NAN until one does */
    double prior;        /* what independent measurements suggest; a fit is pulled towards it */
    double min;
    double max;
    bool fitted;     /* its origin; a fit leaves the measured, assumed and hand-tuned alone */
    bool calibrated; /* `ridge calibrate` may move it for one cluster */
};

struct constants LIST_OF(struct constant);

/* A copy that the caller may change. */
struct constants *constants_builtin(struct arena *arena);
struct constants *constants_copy(struct arena *arena, const struct constants *constants);
struct constant *constants_find(const struct constants *constants, const char *name);

/* Where a constant goes in a model's own struct of doubles. A table ends with a NULL name. */
struct constant_field {
    const char *name;
    size_t offset;
};

/* For a macro that lists a model's constants as X(name). */
#define CONSTANT_MEMBER(name) double name;

/* A name that the catalog lacks is stored as NAN, which no test lets through. */
void constants_fill(const struct constants *constants, const struct constant_field *fields,
                    void *values);

#endif
