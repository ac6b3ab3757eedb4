/* Which layouts each framework can run. */
#include "train/layout.h"

static bool replicates_kv_heads(const struct model *model, int tp)
{
    for (int i = 0; i < model->kind_count; i++) {
        const struct mixer *mixer = &model->kinds[i].mixer;
        if (mixer->kind == MIXER_ATTENTION && tp > mixer->kv_heads) {
            return true;
        }
    }
    return false;
}

static bool has_even_chunks(const struct job *job, const struct layout *layout)
{
    const int chunks = int_or(layout->pp, 1) * int_or(layout->vpp, 1);
    return job->model->layers % chunks == 0;
}

static const char *megatron_unsupported(const struct job *job, const struct layout *layout)
{
    enum { SEQUENCE_YEAR = 2022, OPTIMIZER_YEAR = 2023, CONTEXT_YEAR = 2024, FSDP_YEAR = 2025 };
    const int year = job->software.year;
    if (layout->zero >= ZERO_GRADIENTS && layout->pp > 1) {
        return "Megatron shards gradients and weights only without a pipeline";
    }
    if (layout->zero >= ZERO_GRADIENTS && job->recipe.optimizer == OPTIMIZER_MUON) {
        return "Megatron's Muon needs whole gradients, so ZeRO-1 at most";
    }
    if (job->experts > 0 && layout->tp > 1 && layout->sequence_parallel == 0) {
        return "Megatron needs sequence parallelism to combine experts with tensor parallelism";
    }
    const bool is_too_new =
        (layout->sequence_parallel == 1 && year < SEQUENCE_YEAR) ||
        (layout->zero >= ZERO_OPTIMIZER && year < OPTIMIZER_YEAR) ||
        (layout->cp > 1 && year < CONTEXT_YEAR) ||
        ((layout->zero >= ZERO_GRADIENTS || !has_even_chunks(job, layout)) && year < FSDP_YEAR);
    return is_too_new ? "Megatron of that year lacks a part of this layout" : NULL;
}

const char *layout_framework_lacks(const struct job *job, const struct layout *layout)
{
    const bool splits_model = layout->tp > 1 || layout->pp > 1 || layout->cp > 1 || layout->ep > 1;
    switch (job->software.framework) {
    case FRAMEWORK_MEGATRON:
        return megatron_unsupported(job, layout);
    case FRAMEWORK_FSDP:
        if (splits_model) {
            return "plain FSDP has data parallelism only";
        }
        return layout->zero == ZERO_OPTIMIZER ? "FSDP has no ZeRO-1" : NULL;
    case FRAMEWORK_TORCHTITAN:
        if (layout->zero == ZERO_OPTIMIZER || (layout->zero == 0 && splits_model)) {
            return "torchtitan shards with FSDP, and has plain data parallelism only on its own";
        }
        return layout->tp > 1 && layout->sequence_parallel == 0
                   ? "torchtitan's tensor parallelism includes sequence parallelism"
                   : NULL;
    case FRAMEWORK_DEEPSPEED:
        if (layout->pp > 1 && layout->zero >= ZERO_GRADIENTS) {
            return "DeepSpeed's pipeline works with ZeRO-1 at most";
        }
        if (layout->cp > 1 &&
            !layout_tp_fits_model(job->model, int_or(layout->tp, 1) * layout->cp)) {
            return "DeepSpeed's context parallelism deals out heads, so tp x cp must divide them";
        }
        return layout->vpp > 1 || (layout->pp > 1 && layout->cp > 1)
                   ? "DeepSpeed's pipeline has neither interleaving nor context parallelism"
                   : NULL;
    case FRAMEWORK_JAX:
        if (!has_even_chunks(job, layout)) {
            return "JAX pipelines need layers that divide evenly";
        }
        return layout->zero == ZERO_GRADIENTS ? "JAX has no ZeRO-2" : NULL;
    default:
        return NULL;
    }
}

const char *layout_unsupported(const struct job *job, const struct layout *layout)
{
    const enum framework framework = job->software.framework;
    if (framework != FRAMEWORK_GENERIC && framework != FRAMEWORK_JAX && layout->tp > 1 &&
        replicates_kv_heads(job->model, layout->tp)) {
        return "tensor parallelism must not exceed the KV heads";
    }
    if (layout->cp > 1 && (job->recipe.seq_len % (2 * layout->cp) != 0 ||
                           job->software.attention != ATTENTION_FLASH)) {
        return "context parallelism needs flash attention, and two equal pieces for each rank";
    }
    if (layout->vpp > 1 && layout->micro_batch != UNSET && layout->tp != UNSET &&
        layout->pp != UNSET && layout->cp != UNSET && layout_dp(job, layout) > 0 &&
        layout_micro_batches(job, layout) % layout->pp != 0) {
        return "an interleaved pipeline needs a multiple of pp micro-batches";
    }
    if (job->recipe.method == METHOD_QLORA && (layout->tp > 1 || layout->ep > 1)) {
        return "4-bit weights cannot be split by tensor or expert parallelism";
    }
    if (layout->recompute == RECOMPUTE_SELECTIVE && job->software.uses_adapter_trainer) {
        return "the trainers for adapters recompute whole layers or nothing";
    }
    return layout_framework_lacks(job, layout);
}
