#include "plan/fabric_trial.h"

#include "plan/collective_case.h"

static bool time_training(struct arena *arena, const struct train_inputs *training,
                          struct fabric_trial *trial, struct error *error)
{
    struct train_plan plan;
    if (!train_plan_make(arena, training, &trial->design.cluster, trial->design.gpus, 1, &plan,
                         error)) {
        return false;
    }
    const struct step *step = plan_step(&plan);
    if (step->fits) {
        trial->time_s[TIMED_STEP] = step->time_s;
        trial->spread[TIMED_STEP] = plan.time;
        trial->layout = layout_summary(arena, plan.job, &step->layout);
    }
    return true;
}

/* Returns what limits it, or NULL if it cannot run. */
static const char *time_collective(struct collective_case asked, enum timed_work work,
                                   struct fabric_trial *trial)
{
    struct collective_estimate estimate;
    asked.op = work == TIMED_ALL_REDUCE ? OP_ALL_REDUCE : OP_ALL_TO_ALL;
    if (!case_estimate(&asked, &estimate)) {
        return NULL;
    }
    trial->time_s[work] = estimate.time_s;
    trial->spread[work] = collective_time_spread(&asked, &estimate);
    return estimate.bottleneck;
}

bool trial_run(struct arena *arena, const struct fabric_request *request,
               const struct fabric_workload *workload, struct fabric_trial *out,
               struct error *error)
{
    *out = (struct fabric_trial){.design = fabric_design(request), .time_s = {NAN, NAN, NAN}};
    const struct cluster *cluster = &out->design.cluster;
    const struct collective_case everyone = {.cluster = cluster,
                                             .links =
                                                 links_new(arena, cluster, workload->constants),
                                             .group = {out->design.gpus, 1},
                                             .bytes = workload->bytes};
    time_collective(everyone, TIMED_ALL_REDUCE, out);
    out->all_to_all_bottleneck = time_collective(everyone, TIMED_ALL_TO_ALL, out);
    return !workload->training || !fabric_fits(&out->design) ||
           time_training(arena, workload->training, out, error);
}

static const struct rival {
    enum topology_kind topology;
    bool has_rails;
    double oversubscription;
    bool is_other_fabric; /* RoCE against InfiniBand, and InfiniBand against the rest */
} RIVALS[] = {
    {TOPOLOGY_FAT_TREE, true, 1, false},  {TOPOLOGY_FAT_TREE, true, 2, false},
    {TOPOLOGY_FAT_TREE, true, 4, false},  {TOPOLOGY_FAT_TREE, false, 1, false},
    {TOPOLOGY_FAT_TREE, false, 4, false}, {TOPOLOGY_FAT_TREE, true, 1, true},
    {TOPOLOGY_TORUS_3D, true, 1, false},  {TOPOLOGY_TORUS_2D, true, 1, false},
};

static struct fabric_request request_of_rival(const struct catalog *catalog,
                                              const struct fabric_request *chosen,
                                              const struct rival *rival)
{
    struct fabric_request request = *chosen;
    struct network *network = &request.cluster.network;
    request.topology = rival->topology;
    request.has_rails = rival->has_rails;
    request.tiers = UNSET;
    request.nodes_per_leaf = UNSET;
    network->oversubscription = rival->oversubscription;
    if (rival->is_other_fabric) {
        network->fabric = network->fabric == FABRIC_IB ? FABRIC_ROCE : FABRIC_IB;
        request = fabric_usual(catalog, &request.cluster, request.gpus);
    }
    return request;
}

static bool is_worth_adding(struct arena *arena, const struct fabric_design *design,
                            const struct fabric_trials *trials)
{
    const char *label = design_label(arena, design);
    for (size_t i = 0; i < trials->count; i++) {
        if (text_equal(label, design_label(arena, &trials->items[i].design))) {
            return false;
        }
    }
    return design->shape != SHAPE_NONE && fabric_fits(design);
}

bool trials_add_rivals(struct arena *arena, const struct catalog *catalog,
                       const struct fabric_workload *workload, struct fabric_trials *trials,
                       struct error *error)
{
    const struct fabric_request chosen = trials->items[0].design.request;
    for (size_t i = 0; i < COUNT_OF(RIVALS); i++) {
        const struct fabric_request request = request_of_rival(catalog, &chosen, &RIVALS[i]);
        const char *option = NULL;
        if (fabric_obstacle(&request, &option)) {
            continue;
        }
        const struct fabric_design design = fabric_design(&request);
        if (is_worth_adding(arena, &design, trials) &&
            !trial_run(arena, &request, workload, LIST_PUSH(arena, trials), error)) {
            return false;
        }
    }
    return true;
}

const struct fabric_trial *trials_best_rival(const struct fabric_trials *trials, double *speedup)
{
    const double worthwhile = 1.02;
    const struct fabric_trial *chosen = &trials->items[0];
    const enum timed_work work = chosen->layout ? TIMED_STEP : TIMED_ALL_TO_ALL;
    const struct fabric_trial *best = NULL;
    *speedup = worthwhile;
    for (size_t i = 1; i < trials->count; i++) {
        const struct fabric_trial *rival = &trials->items[i];
        const double gain = chosen->time_s[work] / rival->time_s[work];
        if (gain > *speedup) {
            best = rival;
            *speedup = gain;
        }
    }
    return best;
}
