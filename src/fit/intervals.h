/* Builds the 80% intervals that plan/range.h applies, from the errors on left-out sources. */
#ifndef RIDGE_FIT_INTERVALS_H
#define RIDGE_FIT_INTERVALS_H

#include "fit/measurements.h"
#include "plan/range.h"

#define NO_SOURCE SIZE_MAX

struct sample {
    double log_ratio; /* of the measurement to the prediction */
    size_t source;
    const char *regime;
};

struct samples LIST_OF(struct sample);

struct interval {
    double low; /* logs */
    double high;
    size_t sources;
    size_t rows;
};

/* In rising order. `left_out` predicts each run by a fit that lacks its source. */
struct samples interval_samples(struct arena *arena, const struct measurements *all,
                                const struct prediction *left_out, struct figure_name figure);

/* From every source but `without`. A NULL regime is all of them. */
struct interval interval_of(const struct samples *samples, const char *regime, size_t without);

#endif
