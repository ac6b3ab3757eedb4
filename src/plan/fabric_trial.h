/* Designs of a fabric, timed with the models of collectives and of training. */
#ifndef RIDGE_PLAN_FABRIC_TRIAL_H
#define RIDGE_PLAN_FABRIC_TRIAL_H

#include "facility/fabric.h"
#include "plan/train_plan.h"

struct fabric_workload {
    const struct constants *constants;
    double bytes;                        /* of the collectives */
    const struct train_inputs *training; /* NULL without a model */
};

enum timed_work { TIMED_ALL_REDUCE, TIMED_ALL_TO_ALL, TIMED_STEP, TIMED_WORKS };

/* A design with its effect on the workload. */
struct fabric_trial {
    struct fabric_design design;
    double time_s[TIMED_WORKS]; /* NAN where it cannot run */
    struct spread spread[TIMED_WORKS];
    const char *all_to_all_bottleneck;
    const char *layout; /* NULL without a model that fits */
};

struct fabric_trials LIST_OF(struct fabric_trial);

/* Fails if the training job cannot be planned. Requires a request with no obstacle. */
bool trial_run(struct arena *arena, const struct fabric_request *request,
               const struct fabric_workload *workload, struct fabric_trial *out,
               struct error *error);

/* Adds the usual other ways to join the same GPUs to `trials`, whose first is the chosen one. */
bool trials_add_rivals(struct arena *arena, const struct catalog *catalog,
                       const struct fabric_workload *workload, struct fabric_trials *trials,
                       struct error *error);

/* The rival that does most for the workload, with its speed-up; NULL if none helps enough. */
const struct fabric_trial *trials_best_rival(const struct fabric_trials *trials, double *speedup);

#endif
