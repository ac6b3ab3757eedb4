#include "plan/train.h"

/* Moves the last outcome up to its place among the sorted ones before it. */
static void sort_last(const struct train_spec *spec, struct outcomes *outcomes)
{
    size_t at = outcomes->count - 1;
    const struct outcome last = outcomes->items[at];
    for (; at > 0 && outcome_is_better(spec, &last, &outcomes->items[at - 1]); at--) {
        outcomes->items[at] = outcomes->items[at - 1];
    }
    outcomes->items[at] = last;
}

/* An outcome for each accelerator at each size, or else at the size that Ridge finds for it. */
static void plan_outcomes(struct arena *arena, struct train_result *result, bool is_detailed)
{
    const struct train_spec *spec = &result->spec;
    const size_t sizes = spec->gpus.count > 0 ? spec->gpus.count : 1;
    const size_t total = spec->clusters.count * sizes;
    for (size_t i = 0; i < total; i++) {
        const struct cluster *cluster = &spec->clusters.items[i / sizes];
        if (total > 1) {
            progress_tell(&spec->progress,
                          sizes > 1 ? "Searching layouts" : "Comparing accelerators",
                          (double)i / (double)total);
        }
        struct outcome outcome;
        if (spec->gpus.count > 0) {
            outcome = outcome_of(arena, spec, cluster, (int)spec->gpus.items[i % sizes],
                                 is_detailed ? MAX_RANKED : 1);
        } else {
            result->sizing = size_cluster(arena, spec, cluster, is_detailed);
            outcome = is_detailed
                          ? outcome_of(arena, spec, cluster, result->sizing.chosen.gpus, MAX_RANKED)
                          : result->sizing.chosen;
        }
        *LIST_PUSH(arena, &result->outcomes) = outcome;
        if (spec->is_whole_catalog && sizes == 1) {
            sort_last(spec, &result->outcomes);
        }
    }
}

static void advise_one(struct arena *arena, struct train_result *result)
{
    const struct train_spec *spec = &result->spec;
    const struct outcome *best = result->best;
    const struct step *step = plan_step(&best->plan);
    const struct outcome *chosen = &result->sizing.chosen;
    if (outcome_is_yes(chosen) && !outcome_has_margin(spec, chosen)) {
        result->safer = outcomes_best(spec, &result->sizing.tried, outcome_has_margin);
    }
    result->faults = fault_costs_of(arena, spec, best);
    result->has_tried_changes = best->runs || !step->fits;
    if (result->has_tried_changes) {
        result->changes =
            job_changes(arena, best->plan.job, &spec->inputs.fixed, step, spec->inputs.constants);
    }
}

static bool is_covered_yes(const struct train_spec *spec, const struct outcome *outcome)
{
    (void)spec;
    return outcome_is_yes(outcome) && !outcome->plan.is_extrapolated;
}

static bool complete(struct train_spec *spec, struct error *error)
{
    if (spec->clusters.count == 0) {
        return FAIL_OPTION(error, "accelerator", "a plan needs at least one");
    }
    if (spec_has_target(spec) && isnan(spec->conditions.tokens)) {
        return FAIL_OPTION(error, "tokens",
                           "a deadline or a budget needs the run's length, such as --tokens 1T");
    }
    return train_inputs_complete(&spec->inputs, &spec->gpus, error);
}

const struct train_result *plan_train(struct arena *arena, const struct train_spec *spec,
                                      struct error *error)
{
    struct train_result *result = ARENA_NEW(arena, struct train_result);
    result->spec = *spec;
    if (!complete(&result->spec, error)) {
        return NULL;
    }
    spec = &result->spec;
    const bool is_detailed = spec_asks_for_one(spec) && !spec->figures_only;
    plan_outcomes(arena, result, is_detailed);
    result->best = outcomes_best(spec, &result->outcomes, NULL);
    if (result->best->refusal) {
        *error = *result->best->refusal;
        return NULL;
    }
    result->best_covered = outcomes_best(spec, &result->outcomes, is_covered_yes);
    if (spec->gpus.count <= 1 && !spec->figures_only) {
        result->remedies = outcome_remedies(arena, spec, result->best);
    }
    if (is_detailed) {
        advise_one(arena, result);
    }
    return result;
}
