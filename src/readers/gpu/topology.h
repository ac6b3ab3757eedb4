/* How one node's GPUs and NICs reach one another. */
#ifndef RIDGE_READERS_GPU_TOPOLOGY_H
#define RIDGE_READERS_GPU_TOPOLOGY_H

#include "base/arena.h"
#include "readers/evidence.h"

enum { MAX_NODE_GPUS = 128, MAX_NODE_PORTS = 256 };

/* From nearest to farthest, with the labels of `nvidia-smi topo -m`. */
enum route_kind {
    ROUTE_UNKNOWN,
    ROUTE_SELF,
    ROUTE_SCALEUP,     /* NV#, or xGMI */
    ROUTE_SWITCH,      /* PIX: at most one PCIe bridge */
    ROUTE_SWITCHES,    /* PXB: several bridges, but not the CPU */
    ROUTE_HOST_BRIDGE, /* PHB */
    ROUTE_NUMA_NODE,   /* NODE: between the host bridges of one NUMA node */
    ROUTE_SYSTEM       /* SYS: between NUMA nodes */
};

struct route {
    enum route_kind kind;
    int links; /* of ROUTE_SCALEUP */
};

struct topology_gpu {
    struct evidence at;       /* no path if its row is missing */
    int index;                /* as the tool numbers it */
    int numa_node;            /* UNSET if it is not shown, or is a range */
    const char *cpu_affinity; /* "0-63,128-191", or NULL */
    struct route *to_gpus;
    struct route *to_nics;
};

struct topology {
    struct evidence at; /* no path if the node has none */
    bool is_xgmi;
    bool may_be_partial; /* as an NCCL file is, which holds one job's devices or a template */
    int gpu_count;
    int nic_count;
    struct topology_gpu *gpus;
    const char **nic_names; /* "mlx5_0", or "NIC0" with no legend */
};

/* With every route unknown. */
struct topology topology_new(struct arena *arena, int gpu_count, int nic_count, struct evidence at);

/* The first of the NICs nearest to a GPU, or UNSET if no route to one is known. */
int topology_nearest_nic(const struct topology *topology, int gpu);

/* "PXB" */
const char *route_label(enum route_kind kind);

#endif
