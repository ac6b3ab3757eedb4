/*
 * 80% intervals, from the errors that Ridge made on sources left out of its fit.
 *
 *     const struct situation situation = {.cluster = cluster, .gpus = gpus, .model = &model};
 *     const struct spread speed = uncertainty_of(FIGURE_TRAIN_THROUGHPUT, &situation);
 *     const double slowest_s = step->time_s * spread_inverse(speed).high;
 */
#ifndef RIDGE_PLAN_RANGE_H
#define RIDGE_PLAN_RANGE_H

#include "hardware/cluster.h"
#include "model/model.h"

enum ranged_figure {
    FIGURE_TRAIN_THROUGHPUT,
    FIGURE_TRAIN_MEMORY,
    FIGURE_COLLECTIVE_TIME,
    FIGURE_SERVE_TTFT,
    FIGURE_SERVE_TPOT,
    FIGURE_SERVE_THROUGHPUT,
    FIGURE_SERVE_WEIGHTS,
    FIGURE_SERVE_KV_CACHE,
    FIGURE_COUNT
};

/* The command and the JSON key by which a figure is measured. */
struct figure_name {
    const char *command;
    const char *key;
};

extern const struct figure_name FIGURE_NAMES[FIGURE_COUNT];

/* What is being predicted, as far as it bears on the error. */
struct situation {
    const struct cluster *cluster;
    int gpus;                  /* that work together: a job, one replica or a collective's ranks */
    const struct model *model; /* NULL for a collective */
    double message_bytes;      /* a collective's size */
};

/* The truth lies between these multiples of the prediction four times in five. NAN: not known. */
struct spread {
    double low;
    double high;
};

#define NO_SPREAD ((struct spread){NAN, NAN})

/* Wider for an accelerator or a scale that no measured run covers. */
struct spread uncertainty_of(enum ranged_figure figure, const struct situation *situation);

/* For a number that falls as the figure rises: a time from a rate, a rate from a time. */
static inline struct spread spread_inverse(struct spread spread)
{
    return (struct spread){1 / spread.high, 1 / spread.low};
}

/* How far a situation lies from the measured runs of its figure's command. */
struct coverage {
    const char *regime;   /* the measured runs that its interval comes from */
    const char *platform; /* accelerators whose runs speak for one another */
    bool has_accelerator;
    double most_gpus; /* measured on any accelerator of its platform; NAN if none was */
    double widening;  /* of its interval, on a log scale; above 1 it is extrapolated */
};

struct coverage coverage_of(enum ranged_figure figure, const struct situation *situation);

/* Whether `limit` lies within the interval of `needed`, so that the verdict could go either way. */
bool uncertainty_is_tight(double needed, double limit, struct spread spread);

#endif
