/*
 * Robust, bounded, regularised least errors: Levenberg-Marquardt steps on a reweighted linear
 * model, whose slopes come from finite differences and are kept fresh by Broyden's update.
 */
#ifndef RIDGE_FIT_SOLVER_H
#define RIDGE_FIT_SOLVER_H

#include "base/arena.h"

/* Each unknown is scaled so that its prior is 0 and the prior's standard deviation is 1. */
struct problem {
    size_t unknowns;
    size_t observations;
    const double *lower;
    const double *upper;
    /* Fills one log error for each observation, NAN where there is no answer. */
    void (*evaluate)(void *context, const double *position, double *errors);
    void *context;
};

/* What one fit may look at and move. */
struct objective {
    const double *weights; /* of each observation; 0 leaves it out */
    const bool *movable;   /* of each unknown; NULL for all */
};

struct estimate {
    double *position;
    double *errors;
    double *slopes; /* one row of `unknowns` for each observation */
};

/* What a log error costs: its size, flattened for outliers. */
double error_loss(double error);

/* At the priors. */
struct estimate estimate_start(struct arena *arena, const struct problem *problem);

/*
 * The best position that can be reached from `start`. Slopes cost one evaluation for each unknown,
 * so those of `guide`, if it is not NULL, are borrowed in place of new ones. They only propose
 * steps: each is kept or not by this objective's own loss.
 */
struct estimate estimate_solve(struct arena *arena, const struct problem *problem,
                               const struct objective *objective, const struct estimate *start,
                               const struct estimate *guide);

/* The loss that the slopes alone promise at the best position, with no evaluation. */
double estimate_promise(struct arena *arena, const struct problem *problem,
                        const struct objective *objective, const struct estimate *estimate);

/* The farthest that the observations could drag an unknown from its prior. */
double estimate_leverage(const struct problem *problem, const double *weights,
                         const struct estimate *estimate, size_t unknown);

#endif
