#include "plan/train_plan.h"

#include "hardware/require.h"
#include "plan/train_batch.h"

enum { USUAL_SEQ_LEN = 4096 };

struct train_inputs train_inputs_open(const struct model *model, const struct constants *constants)
{
    return (struct train_inputs){
        .model = model,
        .constants = constants,
        .recipe = {.seq_len = UNSET,
                   .global_batch = UNSET,
                   .lora_rank = DEFAULT_LORA_RANK,
                   .expert_imbalance = 1,
                   .software = SOFTWARE_OPEN},
        .fixed = LAYOUT_OPEN,
    };
}

bool train_inputs_complete(struct train_inputs *inputs, const struct number_list *gpus,
                           struct error *error)
{
    const struct model *model = inputs->model;
    struct recipe *recipe = &inputs->recipe;
    if (recipe->frozen_layers >= model->layers) {
        return FAIL_OPTION(error, "frozen-layers",
                           "the model has %d layers, and one at least must learn", model->layers);
    }
    const int context = model->max_positions > 0 ? model->max_positions : USUAL_SEQ_LEN;
    recipe->seq_len = int_or(recipe->seq_len, min_int(context, USUAL_SEQ_LEN));
    if (recipe->global_batch == UNSET) {
        recipe->global_batch = default_batch(recipe, &inputs->fixed, gpus);
        inputs->batch_follows_size = gpus->count == 0;
    }
    return true;
}

static bool check_hardware(struct arena *arena, const struct job *job, struct error *error)
{
    const struct cluster *cluster = &job->cluster;
    const struct accelerator *part = &cluster->accelerator;
    if (part->kind == ENGINE_SRAM || part->kind == ENGINE_CPU) {
        return FAIL_OPTION(
            error, "accelerator",
            "Ridge plans training on GPUs, TPUs, Trainium and Gaudi, and %s is none of them",
            part->id);
    }
    if (job->recipe.offload != OFFLOAD_NONE && part->host_link_bytes_per_s <= 0) {
        return FAIL_OPTION(error, "offload",
                           "no host link rate is published for %s; give one with --catalog",
                           part->id);
    }
    return hardware_require_format(arena, cluster, job->software.precision, "precision", error) &&
           hardware_require_format(arena, cluster, job->software.wide_precision, "precision",
                                   error) &&
           hardware_require_links(cluster, job->gpus, error);
}

bool train_plan_make(struct arena *arena, const struct train_inputs *inputs,
                     const struct cluster *cluster, int gpus, int wanted_layouts,
                     struct train_plan *out, struct error *error)
{
    struct recipe recipe = inputs->recipe;
    if (inputs->batch_follows_size) {
        double size = gpus;
        recipe.global_batch =
            default_batch(&recipe, &inputs->fixed, &(struct number_list){&size, 1, 1});
    }
    const struct job *job = out->job =
        job_new(arena, inputs->model, cluster, gpus, &recipe, inputs->constants);
    if (!check_hardware(arena, job, error) || !layout_check(job, &inputs->fixed, error)) {
        return false;
    }
    out->situation =
        (struct situation){.cluster = &job->cluster, .gpus = gpus, .model = job->model};
    out->speed = uncertainty_of(FIGURE_TRAIN_THROUGHPUT, &out->situation);
    out->time = spread_inverse(out->speed);
    out->memory = uncertainty_of(FIGURE_TRAIN_MEMORY, &out->situation);
    out->is_extrapolated = coverage_of(FIGURE_TRAIN_THROUGHPUT, &out->situation).widening > 1;
    search_layouts(arena, job, &inputs->fixed, wanted_layouts, &out->ranking);
    if (out->ranking.count == 0 && job->software.pipeline_schedule == SCHEDULE_DUALPIPE) {
        return FAIL_OPTION(
            error, "pipeline-schedule",
            "no layout of %d GPU%s and a batch of %d sequences has what dualpipe needs: "
            "pp of 2 or more, and at least 2 x pp micro-batches on each data-parallel rank",
            gpus, plural(gpus), job->recipe.global_batch);
    }
    return out->ranking.count > 0 ||
           FAIL_OPTION(
               error, "global-batch",
               "no layout of %d GPUs that %s can run shares a batch of %d sequences evenly; give a "
               "multiple of the data-parallel size, gpus / (tp x pp x cp), times the micro-batch",
               gpus, FRAMEWORK_NAMES[job->software.framework], job->recipe.global_batch);
}

bool step_is_tight(const struct train_plan *plan, const struct step *step)
{
    return uncertainty_is_tight(step->needed_bytes, plan->job->cluster.accelerator.memory_bytes,
                                plan->memory);
}

double plan_slower_by(const struct train_plan *plan, const struct step *other)
{
    return max_of(other->time_s / plan_step(plan)->time_s - 1, 0);
}

const struct step *plan_roomier_step(const struct train_plan *plan)
{
    for (int i = 0; i < plan->ranking.count; i++) {
        if (!step_is_tight(plan, &plan->ranking.steps[i])) {
            return i > 0 && plan->ranking.steps[i].fits ? &plan->ranking.steps[i] : NULL;
        }
    }
    return NULL;
}
