/* Tries changes to a service to find the one that helps most. */
#ifndef RIDGE_PLAN_SERVE_ADVICE_H
#define RIDGE_PLAN_SERVE_ADVICE_H

#include "plan/serve_result.h"

enum serve_change {
    SERVE_CHANGE_NONE,
    SERVE_CHANGE_HEALTHY_CLUSTER,
    SERVE_CHANGE_OPEN_MODEL_LEN,
    SERVE_CHANGE_MEMORY_UTILIZATION,
    SERVE_CHANGE_MAX_SEQUENCES,
    SERVE_CHANGE_OPEN_LAYOUT,
    SERVE_CHANGE_KV_DTYPE,
    SERVE_CHANGE_WEIGHTS,
    SERVE_CHANGE_MORE_GPUS,
    SERVE_CHANGE_SPECULATION
};

struct serve_advice {
    enum serve_change change;
    struct engine_settings engine;    /* the spec's, with the change */
    struct serve_candidate candidate; /* what it gives at the peak */
    double gain; /* in GPUs, TPOT or throughput: whichever the spec left open */
};

/* `result` is not a bound. */
struct serve_advice serve_advice_of(struct arena *arena, const struct serve_result *result);

#endif
