#include "readers/gpu/topology.h"

struct topology topology_new(struct arena *arena, int gpu_count, int nic_count, struct evidence at)
{
    struct topology topology = {
        .at = at,
        .gpu_count = gpu_count,
        .nic_count = nic_count,
        .gpus = ARENA_ARRAY(arena, struct topology_gpu, (size_t)gpu_count),
        .nic_names = ARENA_ARRAY(arena, const char *, (size_t)nic_count),
    };

    for (int gpu = 0; gpu < gpu_count; gpu++) {
        struct route *routes = ARENA_ARRAY(arena, struct route, (size_t)gpu_count + nic_count);

        topology.gpus[gpu] = (struct topology_gpu){
            .index = gpu, .numa_node = UNSET, .to_gpus = routes, .to_nics = routes + gpu_count};
    }
    return topology;
}

int topology_nearest_nic(const struct topology *topology, int gpu)
{
    const struct route *routes = topology->gpus[gpu].to_nics;
    int nearest = UNSET;

    for (int nic = 0; nic < topology->nic_count; nic++) {
        if (routes[nic].kind != ROUTE_UNKNOWN &&
            (nearest == UNSET || routes[nic].kind < routes[nearest].kind)) {
            nearest = nic;
        }
    }
    return nearest;
}

const char *route_label(enum route_kind kind)
{
    static const char *const LABELS[] = {"?", "X", "NV", "PIX", "PXB", "PHB", "NODE", "SYS"};

    return LABELS[kind];
}
