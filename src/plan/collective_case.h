/* One collective on one cluster: its time, and the range of that. */
#ifndef RIDGE_PLAN_COLLECTIVE_CASE_H
#define RIDGE_PLAN_COLLECTIVE_CASE_H

#include "base/text.h"
#include "perf/collective.h"
#include "plan/range.h"

struct collective_case {
    const struct cluster *cluster;
    const struct links *links;
    enum collective_op op;
    struct group group;
    double bytes;
    int gpus_per_thread;
    const char *algorithm; /* NULL for the library's choice */
};

struct collective_cases LIST_OF(struct collective_case);

static inline bool case_estimate(const struct collective_case *asked,
                                 struct collective_estimate *out)
{
    if (!collective_estimate(asked->links, asked->op, asked->group, asked->bytes, asked->algorithm,
                             out)) {
        return false;
    }
    collective_share_thread(asked->links, asked->gpus_per_thread, out);
    return true;
}

/* No link is saturated. */
static inline bool estimate_is_waiting(const struct collective_estimate *estimate)
{
    return text_equal(estimate->bottleneck, "latency") ||
           text_equal(estimate->bottleneck, "launch");
}

static inline int case_gpus(const struct collective_case *asked)
{
    return asked->group.ranks * asked->group.stride;
}

/* Bus bandwidth in GB/s if it took this long; NAN where nothing moves. */
static inline double case_busbw_gbs(const struct collective_case *asked, double time_s)
{
    const double bus_bytes = asked->bytes * collective_bus_factor(asked->op, asked->group.ranks);
    return time_s > 0 ? bus_bytes / time_s / GIGA : NAN;
}

struct situation case_situation(const struct collective_case *asked);

/* The 80% interval of the time, which stops at the bound. */
struct spread collective_time_spread(const struct collective_case *asked,
                                     const struct collective_estimate *estimate);

#endif
