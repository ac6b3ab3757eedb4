#include "plan/train.h"

static void plan_one(struct arena *arena, struct train_result *result)
{
    const struct train_spec *spec = &result->spec;
    const struct cluster *cluster = &spec->clusters.items[0];
    if (spec->gpus.count == 0) {
        result->sizing = size_cluster(arena, spec, cluster, !spec->figures_only);
    }
    const int gpus = spec->gpus.count == 0 ? result->sizing.chosen.gpus : (int)spec->gpus.items[0];
    *LIST_PUSH(arena, &result->outcomes) =
        outcome_of(arena, spec, cluster, gpus, spec->figures_only ? 1 : MAX_RANKED);
}

static void advise_one(struct arena *arena, struct train_result *result)
{
    const struct train_spec *spec = &result->spec;
    const struct outcome *best = result->best;
    const struct step *step = plan_step(&best->plan);
    const struct outcome *chosen = &result->sizing.chosen;
    result->remedies = outcome_remedies(arena, spec, best);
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

static void plan_ranking(struct arena *arena, struct train_result *result)
{
    const struct train_spec *spec = &result->spec;
    for (size_t i = 0; i < spec->clusters.count; i++) {
        const struct cluster *cluster = &spec->clusters.items[i];
        progress_tell(&spec->progress, "Comparing accelerators",
                      (double)i / (double)spec->clusters.count);
        *LIST_PUSH(arena, &result->outcomes) =
            spec->gpus.count > 0 ? outcome_of(arena, spec, cluster, (int)spec->gpus.items[0], 1)
                                 : size_cluster(arena, spec, cluster, false).chosen;
        if (spec->is_whole_catalog) {
            sort_last(spec, &result->outcomes);
        }
    }
}

/* Once sorted, the refusals come last. */
static void leave_out_refusals(struct arena *arena, struct train_result *result)
{
    for (size_t i = 0; i < result->outcomes.count; i++) {
        const struct outcome *outcome = &result->outcomes.items[i];
        if (outcome->refusal) {
            *LIST_PUSH(arena, &result->left_out) = outcome->cluster->accelerator.id;
        }
    }
    result->outcomes.count -= result->left_out.count;
}

static bool is_covered_yes(const struct train_spec *spec, const struct outcome *outcome)
{
    (void)spec;
    return outcome_is_yes(outcome) && !outcome->plan.is_extrapolated;
}

static void advise_ranking(struct arena *arena, struct train_result *result)
{
    if (result->spec.is_whole_catalog) {
        leave_out_refusals(arena, result);
    }
    result->remedies = outcome_remedies(arena, &result->spec, result->best);
    result->best_covered = outcomes_best(&result->spec, &result->outcomes, is_covered_yes);
}

static void plan_sweep(struct arena *arena, struct train_result *result)
{
    const struct train_spec *spec = &result->spec;
    const size_t sizes = spec->gpus.count;
    const size_t total = spec->clusters.count * sizes;
    for (size_t i = 0; i < total; i++) {
        progress_tell(&spec->progress, "Searching layouts", (double)i / (double)total);
        *LIST_PUSH(arena, &result->outcomes) = outcome_of(
            arena, spec, &spec->clusters.items[i / sizes], (int)spec->gpus.items[i % sizes], 1);
    }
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
    const enum train_question question = train_question_of(spec);
    struct train_result *result = ARENA_NEW(arena, struct train_result);
    result->spec = *spec;
    if (!complete(&result->spec, error)) {
        return NULL;
    }
    if (question == TRAIN_ONE) {
        plan_one(arena, result);
    } else if (question == TRAIN_RANKING) {
        plan_ranking(arena, result);
    } else {
        plan_sweep(arena, result);
    }
    result->best = outcomes_best(&result->spec, &result->outcomes, NULL);
    if (result->best->refusal) {
        *error = *result->best->refusal;
        return NULL;
    }
    if (question == TRAIN_ONE && !spec->figures_only) {
        advise_one(arena, result);
    } else if (question == TRAIN_RANKING) {
        advise_ranking(arena, result);
    }
    return result;
}
