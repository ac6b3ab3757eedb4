/* Tries changes to a service to find the one that helps most. */
#ifndef RIDGE_PLAN_SERVE_ADVICE_H
#define RIDGE_PLAN_SERVE_ADVICE_H

#include "plan/serve_result.h"

struct serve_advice {
    const char *change; /* "--kv-dtype fp8", "A larger deployment"; NULL if none helps */
    struct serve_candidate candidate; /* what it gives at the peak */
    double gain; /* in GPUs, TPOT or throughput: whichever the spec left open */
};

/* `result` is not a bound. */
struct serve_advice serve_advice_of(struct arena *arena, const struct serve_result *result);

#endif
