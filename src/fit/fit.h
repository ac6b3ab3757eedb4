/* Fitting some of the models' constants to measured runs, as a problem for the solver. */
#ifndef RIDGE_FIT_FIT_H
#define RIDGE_FIT_FIT_H

#include "fit/measurements.h"
#include "fit/solver.h"

/* The mean absolute log error that is to be expected of one measurement. */
#define TYPICAL_ERROR 0.07

struct observation {
    size_t run;
    size_t figure;
};

struct index_list LIST_OF(size_t);

struct fit {
    struct arena *arena;
    const struct measurements *all;
    const struct constants *constants;
    struct index_list unknowns;                                   /* indexes into `constants` */
    struct observations LIST_OF(struct observation) observations; /* by run */
    struct problem problem;
};

/* Observes every number that the runs measured. Each unknown has min < max. */
struct fit *fit_new(struct arena *arena, const struct measurements *all,
                    const struct constants *constants, struct index_list unknowns);

/* A copy of all the constants, with the unknowns at this position, to four digits. */
struct constants *fit_constants(struct arena *arena, const struct fit *fit, const double *position);

#endif
