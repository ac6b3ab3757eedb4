#include "commands/train/inputs.h"

#include "base/number.h"
#include "commands/model_options.h"

enum { MAX_SEQ_LEN = 1 << 26, MAX_BATCH = 1 << 24, USUAL_SEQ_LEN = 4096 };

static const char *const PRECISION_NAMES[] = {"fp16", "bf16", "fp8", "mxfp8", "nvfp4", NULL};
static const enum dtype PRECISIONS[] = {DTYPE_FP16, DTYPE_BF16, DTYPE_FP8, DTYPE_MXFP8,
                                        DTYPE_NVFP4};

#define RECIPE(field) offsetof(struct recipe, field)
#define LAYOUT(field) offsetof(struct layout, field)

static const struct option TRAINING_TABLE[] = {
    {"seq-len", OPTION_INTEGER, RECIPE(seq_len),
     "Tokens in a sequence; 4096 unless the model's context is shorter", .min = 1,
     .max = MAX_SEQ_LEN, .is_main = true},
    {"global-batch", OPTION_INTEGER, RECIPE(global_batch),
     "Sequences in a step; unless stated, about 4M tokens, or 128 sequences for adapters", .min = 1,
     .max = MAX_BATCH, .is_main = true},
    {"framework", OPTION_CHOICE, RECIPE(software.framework),
     "Decides what is fused, overlapped and possible; unless stated, megatron on GPUs and jax on "
     "TPUs",
     .choices = FRAMEWORK_NAMES},
    {"precision", OPTION_CHOICE, RECIPE(software.precision),
     "Format of the layers' matmuls; bf16 unless stated", .choices = PRECISION_NAMES,
     .is_main = true},
    {"attention", OPTION_CHOICE, RECIPE(software.attention),
     "Attention kernel; unless stated, what that year used", .choices = ATTENTION_NAMES},
    {"compile", OPTION_SWITCH, RECIPE(software.compile),
     .help = "Whether torch.compile fuses kernels; unless stated, the framework's habit"},
    {"overlap", OPTION_CHOICE, RECIPE(software.overlap),
     "Which traffic runs beside compute; unless stated, the framework's habit",
     .choices = OVERLAP_NAMES},
    {"grad-dtype", OPTION_CHOICE, RECIPE(software.grad_dtype),
     "How gradients are kept and reduced; unless stated, the framework's habit",
     .choices = GRAD_DTYPE_NAMES},
    {"expert-imbalance", OPTION_NUMBER, RECIPE(expert_imbalance),
     "Routed tokens on the busiest GPU over an even share", "1", .min = 1, .max = 64},
    {0},
};

static const struct option TUNING_TABLE[] = {
    {"method", OPTION_CHOICE, RECIPE(method),
     "Train all weights, or adapters on a frozen 16-bit or 4-bit model", "full",
     .choices = METHOD_NAMES, .is_main = true},
    {"lora-rank", OPTION_INTEGER, RECIPE(lora_rank),
     "Rank of the adapters, on every attention and dense MLP matrix", "16", .min = 1, .max = 4096},
    {"frozen-layers", OPTION_INTEGER, RECIPE(frozen_layers),
     "Freeze the embedding and this many layers after it", "0", .min = 0, .max = MAX_LAYERS},
    {"optimizer", OPTION_CHOICE, RECIPE(optimizer), "The optimizer; sgd has momentum", "adam",
     .choices = OPTIMIZER_NAMES},
    {"offload", OPTION_CHOICE, RECIPE(offload),
     "Keep the optimizer, or the weights too, in host memory", "none", .choices = OFFLOAD_NAMES},
    {0},
};

static const struct option LAYOUT_TABLE[] = {
    {"micro-batch", OPTION_INTEGER, LAYOUT(micro_batch),
     "Sequences that a data-parallel rank works on at once", .min = 1, .max = MAX_BATCH},
    {"tp", OPTION_INTEGER, LAYOUT(tp), "Tensor parallelism", .min = 1, .max = MAX_GPUS},
    {"pp", OPTION_INTEGER, LAYOUT(pp), "Pipeline stages", .min = 1, .max = MAX_GPUS},
    {"cp", OPTION_INTEGER, LAYOUT(cp), "Context parallelism", .min = 1, .max = MAX_GPUS},
    {"ep", OPTION_INTEGER, LAYOUT(ep), "Expert parallelism; divides gpus / pp", .min = 1,
     .max = MAX_GPUS},
    {"vpp", OPTION_INTEGER, LAYOUT(vpp), "Chunks on each stage of an interleaved pipeline",
     .min = 1, .max = MAX_LAYERS},
    {"zero", OPTION_INTEGER, LAYOUT(zero),
     "Shard nothing (0), the optimizer (1), gradients too (2) or weights too (3, FSDP)", .min = 0,
     .max = ZERO_WEIGHTS},
    {"shard-group", OPTION_INTEGER, LAYOUT(shard_group),
     "Ranks to shard over; fewer than dp x cp is HSDP", .min = 1, .max = MAX_GPUS},
    {"sequence-parallel", OPTION_SWITCH, LAYOUT(sequence_parallel),
     .help = "Split norms and residuals over the tensor-parallel ranks"},
    {"recompute", OPTION_CHOICE, LAYOUT(recompute), "Activations to recompute in the backward pass",
     .choices = RECOMPUTE_NAMES},
    {0},
};

const struct option_group TRAINING_OPTIONS = {"Training", TRAINING_TABLE};
const struct option_group TUNING_OPTIONS = {"Fine-tuning and optimizer", TUNING_TABLE};
const struct option_group LAYOUT_OPTIONS = {"Layout (Ridge searches whatever you leave out)",
                                            LAYOUT_TABLE};

/* The least common multiple, or `batch` as it is if that would pass the limit. */
static int with_factor(int batch, int64_t factor, double limit)
{
    if (factor > MAX_BATCH) {
        return batch;
    }
    const int64_t both = batch / max_int(greatest_common_divisor(batch, (int)factor), 1) * factor;
    return (double)both <= min_of(limit, MAX_BATCH) ? (int)both : batch;
}

static int largest_power_of_two_in(int count)
{
    return count & -count;
}

static double wanted_batch(const struct recipe *recipe)
{
    enum { USUAL_TOKENS = 1 << 22, ADAPTER_BATCH = 128 };
    return recipe->method == METHOD_FULL ? (double)USUAL_TOKENS / recipe->seq_len : ADAPTER_BATCH;
}

/* Whether a replica may span several GPUs. Adapters are not expected to, unless stated. */
static bool splits_model(const struct recipe *recipe)
{
    return recipe->software.framework == UNSET
               ? recipe->method == METHOD_FULL
               : framework_splits_models(recipe->software.framework);
}

/*
 * Near the usual batch, and such that at each size groups of at most 8 GPUs can share it evenly.
 * Sizes such as 24 or 72 GPUs trade some of its twos for their odd factors. It does not depend on
 * the layout flags, or a layout given back would be answered for another batch.
 */
static int usual_batch(const struct recipe *recipe, const struct number_list *gpus)
{
    enum { GPUS_PER_SEQUENCE = 8, MOST_GROWTH = 16 };
    const int split = splits_model(recipe) && recipe->method == METHOD_FULL ? GPUS_PER_SEQUENCE : 1;
    double wanted = wanted_batch(recipe);
    int batch = 1;
    for (size_t i = 0; i < gpus->count; i++) {
        const int twos = largest_power_of_two_in((int)gpus->items[i]);
        batch = max_int(batch, max_int(twos / split, min_int(twos, split)));
        wanted = max_of(wanted, gpus->items[i] / split);
    }
    for (size_t i = 0; i < gpus->count; i++) {
        const int count = (int)gpus->items[i];
        batch = with_factor(batch, count / largest_power_of_two_in(count), MOST_GROWTH * wanted);
    }
    while (batch < wanted && batch <= MAX_BATCH / 2) {
        batch *= 2;
    }
    return batch;
}

/* The usual batch, raised only if the layout flags leave no way to deal it out. */
static int default_batch(const struct recipe *recipe, const struct layout *fixed,
                         const struct number_list *gpus)
{
    const int micro_batch = int_or(fixed->micro_batch, 1);
    const bool knows_ranks = !splits_model(recipe) || (fixed->tp != UNSET && fixed->pp != UNSET);
    const double replica =
        (double)int_or(fixed->tp, 1) * int_or(fixed->pp, 1) * int_or(fixed->cp, 1);
    const bool fixes_any = replica > 1 || fixed->micro_batch != UNSET || fixed->tp != UNSET;
    int batch = with_factor(usual_batch(recipe, gpus), micro_batch, MAX_BATCH);
    for (size_t i = 0; knows_ranks && fixes_any && i < gpus->count; i++) {
        const int64_t ranks = (int64_t)max_of(gpus->items[i] / replica, 1);
        batch = with_factor(batch, ranks * micro_batch, MAX_BATCH);
    }
    return batch;
}

void note_odd_batch(struct run *run, const struct recipe *recipe)
{
    enum { NOTABLE_GROWTH = 2, MOST_LIKELY_SEQUENCES = 1 << 18 };
    const struct numeral tokens = number_count((double)recipe->global_batch * recipe->seq_len);
    if (run_given(run, "global-batch") && recipe->global_batch > MOST_LIKELY_SEQUENCES) {
        report_note(run->report,
                    "--global-batch counts sequences, so a step has %s tokens. If you meant "
                    "tokens, give %s.",
                    tokens.text,
                    number_exact(ceil((double)recipe->global_batch / recipe->seq_len)).text);
    }
    if (!run_given(run, "global-batch") &&
        recipe->global_batch > NOTABLE_GROWTH * ceil(wanted_batch(recipe))) {
        report_note(run->report,
                    "The default batch was raised to %s tokens so that the GPUs can share it. "
                    "That flatters the throughput if your run's is smaller: give --global-batch.",
                    tokens.text);
    }
}

bool train_inputs_read(struct run *run, const struct number_list *gpus, struct train_inputs *out)
{
    struct model *model = ARENA_NEW(run->arena, struct model);
    if (!model_from_options(run, model)) {
        return false;
    }
    *out = (struct train_inputs){.model = model, .recipe.software = SOFTWARE_OPEN};
    struct recipe *recipe = &out->recipe;
    run_options(run, &TRAINING_OPTIONS, recipe);
    run_options(run, &TUNING_OPTIONS, recipe);
    run_options(run, &LAYOUT_OPTIONS, &out->fixed);
    if (recipe->frozen_layers >= model->layers) {
        return FAIL_OPTION(run->error, "frozen-layers",
                           "the model has %d layers, and one at least must learn", model->layers);
    }
    if (recipe->method == METHOD_FULL && run_given(run, "lora-rank")) {
        return FAIL_OPTION(run->error, "lora-rank", "needs --method lora or --method qlora");
    }
    if (recipe->software.precision != UNSET) {
        recipe->software.precision = PRECISIONS[recipe->software.precision];
    }
    const int context = model->max_positions > 0 ? model->max_positions : USUAL_SEQ_LEN;
    recipe->seq_len = int_or(recipe->seq_len, min_int(context, USUAL_SEQ_LEN));
    if (recipe->global_batch == UNSET) {
        recipe->global_batch = default_batch(recipe, &out->fixed, gpus);
        out->batch_follows_size = gpus->count == 0;
    }
    return true;
}

static bool check_hardware(struct run *run, const struct job *job)
{
    const struct cluster *cluster = &job->cluster;
    const struct accelerator *part = &cluster->accelerator;
    if (part->kind == ENGINE_SRAM || part->kind == ENGINE_CPU) {
        return FAIL_OPTION(
            run->error, "accelerator",
            "Ridge plans training on GPUs, TPUs, Trainium and Gaudi, and %s is none of them",
            part->id);
    }
    if (job->recipe.offload != OFFLOAD_NONE && part->host_link_bytes_per_s <= 0) {
        return FAIL_OPTION(run->error, "offload",
                           "no host link rate is published for %s; give one with --catalog",
                           part->id);
    }
    return hardware_require_format(run->arena, cluster, job->software.precision, "precision",
                                   run->error) &&
           hardware_require_format(run->arena, cluster, job->software.wide_precision, "precision",
                                   run->error) &&
           hardware_require_links(cluster, job->gpus, run->error);
}

bool train_plan_make(struct run *run, const struct train_inputs *inputs,
                     const struct cluster *cluster, int gpus, int wanted_layouts,
                     struct train_plan *out)
{
    struct recipe recipe = inputs->recipe;
    if (inputs->batch_follows_size) {
        double size = gpus;
        recipe.global_batch =
            default_batch(&recipe, &inputs->fixed, &(struct number_list){&size, 1, 1});
    }
    const struct job *job = out->job =
        job_new(run->arena, inputs->model, cluster, gpus, &recipe, run->constants);
    if (!check_hardware(run, job) || !layout_check(job, &inputs->fixed, run->error)) {
        return false;
    }
    search_layouts(run->arena, job, &inputs->fixed, wanted_layouts, &out->ranking);
    return out->ranking.count > 0 ||
           FAIL_OPTION(
               run->error, "global-batch",
               "no layout of %d GPUs that %s can run shares a batch of %d sequences evenly; give a "
               "multiple of the data-parallel size, gpus / (tp x pp x cp), times the micro-batch",
               gpus, FRAMEWORK_NAMES[job->software.framework], job->recipe.global_batch);
}
