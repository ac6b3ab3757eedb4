/* The time of one collective, on the links that its group really crosses. */
#ifndef RIDGE_PERF_COLLECTIVE_H
#define RIDGE_PERF_COLLECTIVE_H

#include "perf/collective_group.h"

/* NULL-ended. */
extern const char *const COLLECTIVE_ALGORITHM_NAMES[];

/*
 * Expected seconds with the best algorithm; 0 for one rank. `bytes` is nccl-tests' size column.
 * Pure and quick, as searches call it in their inner loops. Never falls as `bytes` grows, and
 * never rises with a faster link. Infinite if the group needs a link that has no rate.
 * In OP_SEND_RECV every rank sends to the next, and the slowest hop counts.
 */
double collective_s(const struct links *links, enum collective_op op, struct group group,
                    double bytes);

struct collective_estimate {
    double time_s;
    double bound_s;   /* no algorithm beats this on these wires */
    double latency_s; /* the part of time_s that does not grow with the size */
    double scaleup_s; /* how long the links inside a domain are busy */
    double network_s; /* and the NICs, mostly at the same time */
    bool network_sets_bound;
    const char *algorithm;
    const char *protocol; /* NCCL's "LL", "LL128" or "Simple"; NULL where there is no choice */
    /* "latency", or what is saturated: nvlink, mesh, torus, switch, pcie, network or spine */
    const char *bottleneck;
};

/* The same in detail. `algorithm` is a name, or NULL for the best. False if it cannot run here. */
bool collective_estimate(const struct links *links, enum collective_op op, struct group group,
                         double bytes, const char *algorithm, struct collective_estimate *out);

/*
 * Slows an estimate to the pace of one host thread that starts the work of `gpus` GPUs in turn, as
 * under nccl-tests' -g. Where that is the limit, the bottleneck becomes "launch".
 */
void collective_share_thread(const struct links *links, int gpus,
                             struct collective_estimate *estimate);

#endif
