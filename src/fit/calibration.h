/* Fitting a few constants to one cluster's own runs, and testing that on runs left out. */
#ifndef RIDGE_FIT_CALIBRATION_H
#define RIDGE_FIT_CALIBRATION_H

#include "fit/fit.h"

enum { MIN_CALIBRATION_SETUPS = 3, MAX_CALIBRATED = 4, MAX_CALIBRATION_FOLDS = 20 };

struct calibration {
    const struct fit *fit;
    struct estimate start;  /* at the catalog's values */
    const size_t *setup_of; /* each observation's; repeats of a run are one setup */
    size_t setup_count;
    const bool *constrained; /* for each unknown: whether the runs depend on it */
    /* The rest is filled by calibration_solve(). */
    struct estimate best;   /* an unknown that was not chosen stays at 0 */
    size_t moved;           /* how many were chosen */
    const double *left_out; /* log errors, each from a choice and a fit made without its setup */
    double error_before;    /* by calibration_error() */
    double error_after;     /* of those left out */
    bool helps;
};

/* Each further constant needs two more setups: one to fit it, and one to check it. */
int calibration_supported(size_t setup_count);

/* Gets ready to calibrate, by finding which `calibrated` constants the runs depend on. */
struct calibration calibration_new(struct arena *arena, const struct measurements *all,
                                   const struct constants *constants);

/* Chooses up to `most` constants, one by one while each earns its place, and fits them. */
void calibration_solve(struct calibration *calibration, int most);

/* The median absolute relative error, so that one bad run does not decide. */
double calibration_error(struct arena *arena, const double *log_errors, size_t count);

#endif
