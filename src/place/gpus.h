/* Which of one node's GPUs a small job gets. */
#ifndef RIDGE_PLACE_GPUS_H
#define RIDGE_PLACE_GPUS_H

#include "readers/gpu/topology.h"

struct gpu_choice {
    int gpus[MAX_NODE_GPUS]; /* positions in the topology, rising */
    int count;
    int unlinked_pairs; /* with no NVLink or xGMI between them */
    int numa_nodes;
    enum route_kind farthest; /* between two of them; ROUTE_SELF for one GPU */
};

/*
 * The `wanted` free GPUs with the fewest unlinked pairs, then the most links, the fewest NUMA
 * nodes, the nearest NICs and the shortest PCIe paths; of those, the ones that cut the fewest links
 * to the GPUs left free. `is_free` is by position, and must hold enough.
 */
struct gpu_choice choose_gpus(const struct topology *topology, const bool *is_free, int wanted);

#endif
