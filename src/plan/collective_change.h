/* The one change that would speed a collective up most, found by trying each on the model. */
#ifndef RIDGE_PLAN_COLLECTIVE_CHANGE_H
#define RIDGE_PLAN_COLLECTIVE_CHANGE_H

#include "plan/collective_case.h"

enum { FUSED_MESSAGES = 8 };

enum collective_change_kind {
    CHANGE_NONE,
    /* The same collective in another setup. */
    CHANGE_THREADS,
    CHANGE_ANY_ALGORITHM,
    CHANGE_FIX_FAULTS,
    CHANGE_HIERARCHICAL,
    CHANGE_NON_BLOCKING,
    CHANGE_RDMA,
    CHANGE_MORE_NICS,
    /* Another collective, where no setup helps. */
    CHANGE_FUSE_MESSAGES, /* FUSED_MESSAGES of them in one */
    CHANGE_WHOLE_MESH,
    CHANGE_HALF_THE_BYTES
};

struct collective_change {
    enum collective_change_kind kind;
    double time_s; /* after it */
};

/* Never CHANGE_NONE. */
struct collective_change collective_best_change(struct arena *arena,
                                                const struct constants *constants,
                                                const struct collective_case *asked,
                                                const struct collective_estimate *estimate);

#endif
