/*
 * How far predictions are from measurements. A figure's score is the median absolute relative
 * error of each source, averaged over the sources. A row with no answer is 100% wrong.
 */
#ifndef RIDGE_FIT_SCORE_H
#define RIDGE_FIT_SCORE_H

#include "fit/measurements.h"

struct row_error {
    size_t run;
    double error; /* predicted over measured, less 1 */
};

struct source_score {
    size_t source;
    size_t rows;
    double error;
    double bias;     /* the median signed error */
    double coverage; /* the share of its measurements within their intervals; NAN if none has one */
    double outside;  /* the share that are not, counting those with no interval */
};

struct figure_score {
    const char *key;
    size_t figure;
    double error;
    double error_p90;    /* over rows */
    double coverage;     /* averaged over sources */
    double outside;      /* the same; NAN if no row has an interval */
    double median_width; /* of the intervals, as a share of the prediction */
    struct source_scores LIST_OF(struct source_score) sources;
    struct row_errors LIST_OF(struct row_error) rows; /* the worst first */
};

struct verdict_score {
    size_t rows;
    size_t wrong;
};

struct table_score {
    struct figure_scores LIST_OF(struct figure_score) figures;
    size_t unanswered;
    struct verdict_score ran;
    struct verdict_score out_of_memory;
    double fits;   /* the two shares of wrong verdicts, averaged; NAN if there are none */
    double choice; /* throughput lost by taking Ridge's favourite layout; NAN with no jobs */
    size_t jobs;   /* that were run in enough layouts to choose among */
};

/* `predictions` has one for each of all the runs. */
struct table_score score_table(struct arena *arena, const struct measurements *all,
                               const struct table *table, const struct prediction *predictions);

/* Signed, and 1 where there is no prediction. */
double relative_error(double predicted, double measured);

#endif
