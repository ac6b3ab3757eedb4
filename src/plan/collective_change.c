#include "plan/collective_change.h"

/* Smaller gains are within the model's error. */
#define WORTHWHILE_SPEEDUP 1.1

static void try_case(const struct collective_case *changed, enum collective_change_kind kind,
                     struct collective_change *best)
{
    struct collective_estimate estimate;
    if (case_estimate(changed, &estimate) && estimate.time_s * WORTHWHILE_SPEEDUP < best->time_s) {
        *best = (struct collective_change){kind, estimate.time_s};
    }
}

static void try_cluster(struct arena *arena, const struct constants *constants,
                        struct collective_case asked, const struct cluster *changed,
                        enum collective_change_kind kind, struct collective_change *best)
{
    asked.links = links_new(arena, changed, constants);
    try_case(&asked, kind, best);
}

/* Cheaper changes come first, and a later one must be clearly better to replace them. */
static struct collective_change best_setup_change(struct arena *arena,
                                                  const struct constants *constants,
                                                  const struct collective_case *asked,
                                                  double time_s)
{
    struct collective_change best = {CHANGE_NONE, time_s};
    struct collective_case other = *asked;
    struct cluster cluster = *asked->cluster;

    other.gpus_per_thread = 1;
    try_case(&other, CHANGE_THREADS, &best);
    other = *asked;
    other.algorithm = NULL;
    try_case(&other, CHANGE_ANY_ALGORITHM, &best);
    cluster.health = SOUND_HEALTH;
    try_cluster(arena, constants, *asked, &cluster, CHANGE_FIX_FAULTS, &best);
    if (best.kind != CHANGE_NONE) {
        return best;
    }
    other.algorithm = "hierarchical";
    try_case(&other, CHANGE_HIERARCHICAL, &best);
    cluster.network.oversubscription = 1;
    try_cluster(arena, constants, *asked, &cluster, CHANGE_NON_BLOCKING, &best);
    if (asked->cluster->network.fabric == FABRIC_TCP) {
        cluster = *asked->cluster;
        cluster.network.fabric = FABRIC_ROCE;
        try_cluster(arena, constants, *asked, &cluster, CHANGE_RDMA, &best);
    }
    cluster = *asked->cluster;
    cluster.network.nics *= 2;
    try_cluster(arena, constants, *asked, &cluster, CHANGE_MORE_NICS, &best);
    return best;
}

struct collective_change collective_best_change(struct arena *arena,
                                                const struct constants *constants,
                                                const struct collective_case *asked,
                                                const struct collective_estimate *estimate)
{
    struct collective_change change = best_setup_change(arena, constants, asked, estimate->time_s);
    if (change.kind != CHANGE_NONE) {
        return change;
    }
    struct collective_case other = *asked;
    struct collective_estimate changed = *estimate;
    const int node_gpus = asked->cluster->accelerator.scaleup.domain_size;
    if (estimate_is_waiting(estimate)) {
        change.kind = CHANGE_FUSE_MESSAGES;
        other.bytes *= FUSED_MESSAGES;
    } else if (text_equal(estimate->bottleneck, "mesh") && case_gpus(asked) < node_gpus &&
               asked->op != OP_SEND_RECV) {
        change.kind = CHANGE_WHOLE_MESH;
        other.group = (struct group){node_gpus, 1};
    } else {
        change.kind = CHANGE_HALF_THE_BYTES;
        other.bytes /= 2;
    }
    case_estimate(&other, &changed);
    change.time_s = changed.time_s;
    return change;
}
