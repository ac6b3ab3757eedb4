/*
 * The activations that a block keeps for its backward pass. The tally follows Korthikanti et al.,
 * "Reducing Activation Recomputation in Large Transformer Models", 2022, extended to gated MLPs,
 * grouped and latent attention, experts and 8-bit inputs.
 */
#include "train/block.h"

/* Bytes on one GPU, by the operation that made the tensor. */
struct tensors {
    double input;     /* the layer's own, which every kind of recomputation keeps */
    double residual;  /* the sum between the layer's halves, and dropout masks */
    double normed;    /* norms' outputs */
    double projected; /* Q, K and V, or MLA's latents */
    double expanded;  /* MLA's per-head Q, K and V */
    double scores;    /* standard attention's probabilities */
    double attended;  /* attention's output */
    double widened;   /* the MLP's first matmuls */
    double activated; /* its activation */
    double routed;    /* tokens copied to experts */
    double eager;     /* intermediates that a fused kernel would not store */
};

static void add_mixer(const struct slice *slice, const struct block *block, double input_bytes,
                      struct tensors *tensors)
{
    const struct mixer *mixer = &block->kind->mixer;
    const double token_bytes = slice->tokens * ACTIVATION_BYTES;
    for (int i = 0; i < mixer->projection_count; i++) {
        const struct matrix matrix = slice_projection(slice, mixer, i);
        const enum split split = mixer->projections[i].split;
        if (split == SPLIT_INPUT) {
            tensors->attended += token_bytes * matrix.inputs;
            /* The output projection then needs its own copy: narrower, or in another order. */
            const bool is_copied = input_bytes < ACTIVATION_BYTES || slice->layout->cp > 1;
            tensors->attended += is_copied ? slice->tokens * matrix.inputs * input_bytes : 0;
        } else if (mixer->kind == MIXER_MLA && split != SPLIT_NONE) {
            tensors->expanded += token_bytes * matrix.outputs;
        } else {
            tensors->projected += token_bytes * matrix.outputs;
        }
    }
    const double heads = (double)mixer->heads / slice->layout->tp;
    if (mixer->kind == MIXER_MLA) {
        tensors->expanded += token_bytes * heads * mixer->rope_dim;
    } else if (mixer->kind != MIXER_ATTENTION) {
        tensors->projected *= 2; /* the convolution's and the gate's outputs */
        return;
    }
    if (slice->job->software.attention == ATTENTION_STANDARD) {
        /* Softmax's output; with dropout also a mask and what is left. */
        const double score_bytes = layer_has_dropout(slice->job, block->kind) ? 5 : 2;
        tensors->scores = score_bytes * slice->tokens * heads * slice->job->recipe.seq_len;
    }
}

/* Whose normed values a split matmul keeps for its weight's gradient. */
static double normed_tokens(const struct slice *slice)
{
    return slice->job->software.regathers_inputs ? slice->residual_tokens : slice->tokens;
}

static struct tensors layer_tensors(const struct slice *slice, const struct block *block)
{
    const struct job *job = slice->job;
    const struct mlp *mlp = &block->kind->mlp;
    const double hidden = job->model->hidden;
    /* A matmul keeps its input in the format that it multiplies in, and only for a gradient. */
    const double input_bytes = min_of(dtype_bytes(job->software.precision), ACTIVATION_BYTES);
    const double gate_input_bytes =
        job->software.keeps_narrow_swiglu_inputs ? input_bytes : ACTIVATION_BYTES;
    const bool has_mlp = mlp->dense_ffn > 0 || mlp->experts > 0;
    const double halves = (block->kind->mixer.kind != MIXER_NONE) + has_mlp;
    const double residual_values = slice->residual_tokens * hidden;
    const double routed_tokens = slice_routed_tokens(slice, mlp);
    const double wide_values = slice->tokens * mlp->dense_ffn / slice->layout->tp +
                               routed_tokens * mlp->expert_ffn / layout_expert_tp(slice->layout);
    struct tensors tensors = {
        .input = residual_values * ACTIVATION_BYTES,
        .residual = residual_values * (max_of(halves - 1, 0) * ACTIVATION_BYTES +
                                       halves * layer_has_dropout(job, block->kind)),
        .normed = halves * normed_tokens(slice) * hidden * input_bytes,
        .widened = wide_values * (mlp->gated ? 2 * gate_input_bytes : ACTIVATION_BYTES),
        .activated = wide_values * input_bytes,
        .routed = routed_tokens * mlp->expert_inputs * input_bytes,
    };
    if (mlp->gated) {
        /* The gate before its product, and RMSNorm's input in fp32. */
        tensors.eager =
            !job->software.fuses_gate * wide_values * ACTIVATION_BYTES +
            !job->software.fuses_elementwise * halves * residual_values * dtype_bytes(DTYPE_FP32);
    }
    add_mixer(slice, block, input_bytes, &tensors);
    return tensors;
}

static double all_bytes(const struct tensors *tensors)
{
    return tensors->input + tensors->residual + tensors->normed + tensors->projected +
           tensors->expanded + tensors->scores + tensors->attended + tensors->widened +
           tensors->activated + tensors->routed + tensors->eager;
}

static double selective_bytes(const struct slice *slice, const struct block *block,
                              const struct tensors *tensors)
{
    const struct mixer *mixer = &block->kind->mixer;
    const double attention_output =
        slice->tokens * ACTIVATION_BYTES * mixer->heads * mixer->v_head_dim / slice->layout->tp;
    switch (layer_selective(slice->job, block->kind)) {
    case SELECTIVE_CORE_ATTENTION:
        return all_bytes(tensors) - tensors->scores;
    case SELECTIVE_ELEMENTWISE:
        return tensors->input + tensors->residual + tensors->projected + tensors->attended +
               tensors->widened + tensors->routed;
    case SELECTIVE_ALTERNATE:
        /*
         * Q and V, but not K; the gate, but not the up-projection; and the down-projection, unless
         * a compiler sees that the backward pass does not read it.
         */
        return (slice->job->software.compile ? 1 : 2) * tensors->input +
               (attention_output + tensors->projected) / 2 + attention_output +
               tensors->widened / 2 + tensors->routed;
    default:
        return 2 * tensors->input + tensors->projected + tensors->routed;
    }
}

static void layer_memories(const struct slice *slice, const struct block *block,
                           struct block_memory *memories)
{
    const struct tensors tensors = layer_tensors(slice, block);
    const double all = all_bytes(&tensors);
    const double kept[RECOMPUTE_COUNT] = {all, min_of(selective_bytes(slice, block, &tensors), all),
                                          tensors.input};
    /* Gradients of the widest tensors, and whole sequences on their way between the ranks. */
    const double whole_bytes = slice->tokens * slice->job->model->hidden * ACTIVATION_BYTES;
    const double gradients =
        max_of(tensors.widened + tensors.activated + tensors.eager + 2 * tensors.routed,
               tensors.scores) +
        (slice->layout->tp > 1 ? 4 : 2) * whole_bytes;
    for (int mode = 0; mode < RECOMPUTE_COUNT; mode++) {
        memories[mode] = (struct block_memory){
            .kept_bytes = block->has_backward ? kept[mode] : 0,
            .working_bytes = all - kept[mode] + gradients,
        };
    }
}

/* For each token and vocabulary entry. */
static double logit_bytes(const struct slice *slice)
{
    const double wide = dtype_bytes(DTYPE_FP32);
    const struct job *job = slice->job;
    switch (job->software.loss) {
    case LOSS_FUSED:
        return 2 * ACTIVATION_BYTES;
    case LOSS_IN_PLACE:
        return ACTIVATION_BYTES + wide;
    case LOSS_OWN:
        return 2 * (ACTIVATION_BYTES + wide);
    default: {
        /* The gathered pieces, and the tensor that joins them. */
        const bool gathers = job->software.loss == LOSS_GATHERED && slice->layout->tp > 1;
        return job->constants.torch_logit_bytes + gathers * 2 * ACTIVATION_BYTES;
    }
    }
}

/* The logits, and the final norm's input and output. */
static double head_bytes(const struct slice *slice)
{
    return slice_logits(slice) * logit_bytes(slice) +
           (slice->residual_tokens + normed_tokens(slice)) * slice->job->model->hidden *
               ACTIVATION_BYTES;
}

void block_memories(const struct slice *slice, const struct block *block,
                    struct block_memory *memories)
{
    if (block->role == BLOCK_LAYER) {
        layer_memories(slice, block, memories);
        return;
    }
    const double kept_bytes = block->role == BLOCK_HEAD ? head_bytes(slice) : 0;
    for (int mode = 0; mode < RECOMPUTE_COUNT; mode++) {
        memories[mode] = (struct block_memory){.kept_bytes = kept_bytes};
    }
}
