/* What a collective does, among which ranks, and over which links. */
#ifndef RIDGE_PERF_COLLECTIVE_GROUP_H
#define RIDGE_PERF_COLLECTIVE_GROUP_H

#include "hardware/cluster.h"
#include "hardware/constants.h"

enum collective_op {
    OP_ALL_REDUCE,
    OP_ALL_GATHER,
    OP_REDUCE_SCATTER,
    OP_ALL_TO_ALL,
    OP_BROADCAST,
    OP_REDUCE,
    OP_SEND_RECV,
    OP_COUNT
};

/* In the order of the enum, NULL-ended. */
extern const char *const COLLECTIVE_OP_NAMES[];

/*
 * Ranks 0, stride, 2 * stride and so on, of a job that fills nodes in order. The job's other
 * groups of the same shape run at the same time, and share each node's NICs with this one.
 */
struct group {
    int ranks;
    int stride;
};

/* A cluster's links with the constants applied. Read-only once made. */
struct links;

const struct links *links_new(struct arena *arena, const struct cluster *cluster,
                              const struct constants *constants);

/* Whether the group leaves the scale-up domain. */
bool group_uses_network(const struct links *links, struct group group);

/* Bus bandwidth over algorithm bandwidth, as nccl-tests defines them. */
double collective_bus_factor(enum collective_op op, int ranks);

#endif
