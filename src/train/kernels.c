#include "train/kernels.h"

/* A block being tallied. */
struct tally {
    const struct slice *slice;
    const struct job *job;
    const struct block *block;
    struct block_kernels kernels;
};

static void add_stream(const struct tally *tally, struct pass *pass, double bytes, double launches)
{
    const struct device *device = &tally->job->device;
    pass->memory_bound_s += launches * device->launch_s + bytes / device->stream_bytes_per_s;
    pass->launches += launches;
}

enum fusion { FUSION_NONE, FUSION_NATIVE, FUSION_BY_HAND };

/* An operation that reads and writes this many 16-bit values, if it is one kernel each way. */
static void add_operation(struct tally *tally, enum fusion fusion, double forward_values,
                          double backward_values)
{
    const struct train_constants *constants = &tally->job->constants;
    const double traffics[] = {[FUSION_NONE] = constants->eager_traffic,
                               [FUSION_NATIVE] = constants->native_traffic,
                               [FUSION_BY_HAND] = constants->fused_traffic};
    const double value_bytes = ACTIVATION_BYTES * traffics[fusion];
    const double launches = fusion == FUSION_NONE ? 3 : 1;
    add_stream(tally, &tally->kernels.forward, forward_values * value_bytes, launches);
    add_stream(tally, &tally->kernels.backward, backward_values * value_bytes, launches);
}

/* The same, as well fused as this software has it. */
static void add_elementwise(struct tally *tally, double forward_values, double backward_values,
                            bool has_native_kernel)
{
    const struct software *software = &tally->job->software;
    enum fusion fusion =
        has_native_kernel || software->fuses_elementwise ? FUSION_NATIVE : FUSION_NONE;
    fusion = software->has_kernel_library ? FUSION_BY_HAND : fusion;
    add_operation(tally, fusion, forward_values, backward_values);
}

/* What goes on around a matmul: casts, summing gradients, unpacking 4-bit weights, adapters. */
static void add_linear_traffic(struct tally *tally, struct matmul shape, bool has_adapter)
{
    const struct job *job = tally->job;
    const struct software *software = &job->software;
    struct block_kernels *kernels = &tally->kernels;
    const double weights = shape.batches * shape.depth * shape.columns;
    const double inputs = shape.batches * shape.rows * shape.depth;
    const double outputs = shape.batches * shape.rows * shape.columns;
    if (dtype_bytes(shape.dtype) < ACTIVATION_BYTES) {
        add_stream(tally, &kernels->forward, inputs * job->constants.cast_bytes, 1);
        add_stream(tally, &kernels->backward, outputs * job->constants.cast_bytes, 1);
    }
    if (tally->block->is_trained && software->fuses_accumulation) {
        add_stream(tally, &kernels->backward, weights * software->grad_bytes, 0);
    } else if (tally->block->is_trained) {
        add_stream(tally, &kernels->backward,
                   weights * (ACTIVATION_BYTES + 2 * software->grad_bytes), 1);
    }
    if (job->recipe.method == METHOD_QLORA && tally->block->role == BLOCK_LAYER) {
        const double unpack_bytes =
            weights * (dtype_bytes(DTYPE_INT4) + ACTIVATION_BYTES) * job->constants.unpack_traffic;
        add_stream(tally, &kernels->forward, unpack_bytes, 2);
        add_stream(tally, &kernels->backward, unpack_bytes, 2);
    }
    if (has_adapter) {
        /* Two thin matmuls, a scale and a sum; backward, twice the matmuls and another sum. */
        const double flops = 2 * (inputs + outputs) * job->recipe.lora_rank;
        const double thin_s = flops / job->device.matmul_flops[software->wide_precision];
        const double share = software->fuses_elementwise ? job->constants.fused_adapter_traffic : 1;
        const double value_bytes = share * ACTIVATION_BYTES;
        add_stream(tally, &kernels->forward, (inputs + 6 * outputs) * value_bytes, 4 * share);
        add_stream(tally, &kernels->backward, (5 * inputs + 4 * outputs) * value_bytes, 6 * share);
        kernels->forward.matmul_s += thin_s;
        kernels->backward.matmul_s += 2 * thin_s;
    }
}

/* `experts` matrices, or 0 for a dense one, that each see `rows` tokens. Returns forward time. */
static double add_linear(struct tally *tally, double rows, struct matrix matrix, double experts)
{
    const struct job *job = tally->job;
    const struct device *device = &job->device;
    const bool is_layer = tally->block->role == BLOCK_LAYER;
    const struct matmul forward = {rows, matrix.outputs, matrix.inputs, max_of(experts, 1),
                                   is_layer ? job->software.precision
                                            : job->software.wide_precision};
    const struct matmul for_input = {rows, matrix.inputs, matrix.outputs, forward.batches,
                                     forward.dtype};
    const struct matmul for_weight = {matrix.inputs, matrix.outputs, rows, forward.batches,
                                      forward.dtype};
    const double forward_s = matmul_time(device, forward).total_s;

    struct block_kernels *kernels = &tally->kernels;
    kernels->forward.matmul_s += forward_s;
    kernels->forward.launches += 1;
    kernels->backward.matmul_s += matmul_time(device, for_input).total_s;
    kernels->backward.launches += 1;
    if (tally->block->is_trained) {
        kernels->backward.matmul_s += matmul_time(device, for_weight).total_s;
        kernels->backward.launches += 1;
    }
    add_linear_traffic(tally, forward, tally->block->has_adapters && experts == 0);
    return forward_s;
}

/* Every score is written to memory and read back, the masked half too. */
static void add_standard_attention(struct tally *tally, const struct mixer *mixer, double heads)
{
    enum { ALIGNED_VALUES = 8 };
    const struct job *job = tally->job;
    const double length = job->recipe.seq_len;
    const double queries = length / tally->slice->layout->cp;
    const double batches = heads * tally->slice->layout->micro_batch;
    const enum dtype dtype = job->software.wide_precision;
    const struct matmul scores = {queries, length, mixer->qk_head_dim, batches, dtype};
    const struct matmul values = {queries, mixer->v_head_dim, length, batches, dtype};
    const bool is_aligned = mixer->qk_head_dim % ALIGNED_VALUES == 0 || !job->device.runs_in_waves;
    const double cost = is_aligned ? 1 : job->constants.misaligned_cost;
    const double matmuls_s = cost * (matmul_time(&job->device, scores).total_s +
                                     matmul_time(&job->device, values).total_s);
    const double dropout_bytes = layer_has_dropout(job, tally->block->kind) ? 5 : 0;
    const double byte_s = batches * queries * length / job->device.stream_bytes_per_s;
    struct block_kernels *kernels = &tally->kernels;
    kernels->forward.attention_s += matmuls_s + (2 * ACTIVATION_BYTES + dropout_bytes) * byte_s;
    kernels->backward.attention_s +=
        2 * matmuls_s + (3 * ACTIVATION_BYTES + dropout_bytes) * byte_s;
    kernels->forward.launches += 4;
    kernels->backward.launches += 6;
}

/* In a context-parallel ring, one kernel for each rank's keys. */
static void add_flash_attention(struct tally *tally, const struct mixer *mixer, double heads)
{
    const struct job *job = tally->job;
    const double pieces = job->software.exchanges_heads ? 1 : tally->slice->layout->cp;
    const struct attention piece = {
        .queries = tally->slice->tokens,
        .attended_keys = mixer_mean_attended_tokens(mixer, job->recipe.seq_len) / pieces,
        .heads = heads,
        .qk_head_dim = mixer->qk_head_dim,
        .v_head_dim = mixer->v_head_dim,
    };
    struct block_kernels *kernels = &tally->kernels;
    kernels->forward.attention_s += pieces * attention_forward_s(&job->device, piece);
    kernels->backward.attention_s += pieces * attention_backward_s(&job->device, piece);
    kernels->forward.launches += pieces;
    kernels->backward.launches += pieces;
}

static void add_mixing(struct tally *tally, const struct mixer *mixer, double projected_values)
{
    const struct job *job = tally->job;
    const struct slice *slice = tally->slice;
    const double heads = (double)mixer->heads / slice->layout->tp;
    /* Flops that are no attention proper: a recurrence, or the scorer of sparse attention. */
    const double scan_flops = mixer->scan_flops_per_token / job->constants.scan_share +
                              (double)mixer->index_heads * mixer->index_dim * job->recipe.seq_len;
    const double scan_s =
        slice->tokens * scan_flops / slice->layout->tp / job->device.attention_flops;
    tally->kernels.forward.attention_s += scan_s;
    tally->kernels.backward.attention_s += 2 * scan_s;
    /* Rotary embeddings, or a short convolution and a gate, and putting heads in order. */
    add_elementwise(tally, 2 * projected_values, 2 * projected_values,
                    !tally->block->kind->mlp.gated);
    if (mixer->kind != MIXER_ATTENTION && mixer->kind != MIXER_MLA) {
        add_elementwise(tally, 2 * projected_values, 4 * projected_values, true);
    } else if (job->software.attention == ATTENTION_STANDARD) {
        add_standard_attention(tally, mixer, heads);
    } else {
        add_flash_attention(tally, mixer, heads);
    }
}

static void add_mixer(struct tally *tally, const struct mixer *mixer)
{
    const struct slice *slice = tally->slice;
    struct matrix fused = {tally->job->model->hidden, 0};
    double projected_values = 0;
    for (int i = 0; i < mixer->projection_count; i++) {
        const struct matrix matrix = slice_projection(slice, mixer, i);
        const enum split split = mixer->projections[i].split;
        if (split == SPLIT_INPUT || split == SPLIT_NONE) {
            add_linear(tally, split == SPLIT_NONE ? slice->residual_tokens : slice->tokens, matrix,
                       0);
            continue;
        }
        projected_values += slice->tokens * matrix.outputs;
        if (matrix.inputs == fused.inputs) {
            fused.outputs += matrix.outputs;
        } else {
            tally->kernels.expand_s += add_linear(tally, slice->tokens, matrix, 0);
        }
    }
    if (fused.outputs > 0) {
        add_linear(tally, slice->tokens, fused, 0);
    }
    add_mixing(tally, mixer, projected_values);
}

/* No library fuses experts' biases: Megatron adds them an expert at a time, in fp32. */
static bool has_eager_experts(const struct tally *tally)
{
    const struct layer_kind *kind = tally->block->kind;
    const struct mlp *mlp = &kind->mlp;
    const double weights =
        (mlp->gated ? 3.0 : 2.0) * mlp->experts * mlp->expert_inputs * mlp->expert_ffn;
    return kind->expert_parameters > weights && !tally->job->software.runs_as_one_program;
}

static void add_mlp(struct tally *tally, double rows, struct matrix widening, double experts)
{
    const bool gated = tally->block->kind->mlp.gated;
    const double branches = gated ? 2 : 1;
    const double values = rows * widening.outputs * max_of(experts, 1);
    tally->kernels.widen_s += add_linear(
        tally, rows, (struct matrix){widening.inputs, branches * widening.outputs}, experts);
    tally->kernels.narrow_s +=
        add_linear(tally, rows, (struct matrix){widening.outputs, widening.inputs}, experts);
    if (experts > 0 && has_eager_experts(tally)) {
        add_operation(tally, FUSION_NONE, (branches + 1) * values, (2 * branches + 1) * values);
        add_operation(tally, FUSION_NONE, 2 * branches * values, 2 * branches * values);
        const double outputs = rows * experts * widening.inputs;
        add_operation(tally, FUSION_NONE, 2 * outputs, 2 * outputs);
    } else {
        add_elementwise(tally, (branches + 1) * values, (2 * branches + 1) * values, !gated);
    }
}

static void add_experts(struct tally *tally, const struct mlp *mlp)
{
    const struct job *job = tally->job;
    const struct layout *layout = tally->slice->layout;
    const double experts = (double)mlp->experts / layout->ep;
    const double routed_tokens = slice_routed_tokens(tally->slice, mlp);
    const struct matrix widening = {mlp->expert_inputs,
                                    (double)mlp->expert_ffn / layout_expert_tp(layout)};
    add_mlp(tally, routed_tokens / experts, widening, experts);

    /* Tokens are sorted by expert and sorted back: each a read and a write of every copy. */
    const double cost = pow(job->constants.routing_fusion_gain,
                            ROUTING_PARTLY_FUSED - (int)job->software.moe_routing);
    const double bytes =
        4 * routed_tokens * mlp->expert_inputs * ACTIVATION_BYTES * job->constants.fused_traffic;
    struct block_kernels *kernels = &tally->kernels;
    const double before_s = kernels->forward.memory_bound_s;
    add_stream(tally, &kernels->forward, cost * bytes, cost * job->constants.routing_launches);
    add_stream(tally, &kernels->backward, cost * bytes, cost * job->constants.routing_launches);
    kernels->routing_s = kernels->forward.memory_bound_s - before_s;
    if (job->software.loops_over_experts) {
        kernels->forward.launches += experts * job->constants.looped_expert_launches;
        kernels->backward.launches += experts * job->constants.looped_expert_launches;
    }
}

/* The norm before, and the residual sum after, one half of a layer. */
static void add_residual(struct tally *tally)
{
    const struct layer_kind *kind = tally->block->kind;
    const double values = tally->slice->residual_tokens * tally->job->model->hidden;
    const double dropout = layer_has_dropout(tally->job, kind) ? values : 0;
    /* PyTorch has a kernel for LayerNorm, while models write RMSNorm out in fp32. */
    add_elementwise(tally, 2 * values, 4 * values, !kind->mlp.gated);
    add_elementwise(tally, 3 * values + dropout, 3 * values + 3 * dropout, true);
}

static void add_layer(struct tally *tally)
{
    const struct layer_kind *kind = tally->block->kind;
    const struct slice *slice = tally->slice;
    if (kind->mixer.kind != MIXER_NONE) {
        add_residual(tally);
        add_mixer(tally, &kind->mixer);
    }
    if (kind->mlp.dense_ffn > 0 || kind->mlp.experts > 0) {
        add_residual(tally);
    }
    if (kind->mlp.dense_ffn > 0) {
        const struct matrix widening = {tally->job->model->hidden,
                                        (double)kind->mlp.dense_ffn / slice->layout->tp};
        add_mlp(tally, slice->tokens, widening, 0);
    }
    if (kind->mlp.experts > 0) {
        add_experts(tally, &kind->mlp);
    }
}

static void add_head(struct tally *tally)
{
    const struct slice *slice = tally->slice;
    const struct model *model = tally->job->model;
    const struct matrix matrix = {model->hidden, (double)model->vocab / slice->layout->tp};
    add_linear(tally, slice->tokens, matrix, 0);
    /* Fused, the logits are read twice and overwritten. Unfused, each step is a pass in fp32. */
    const double logits = slice_logits(slice);
    const bool is_fused = tally->job->software.loss == LOSS_FUSED;
    add_stream(tally, &tally->kernels.forward, logits * (is_fused ? 4 : 18), is_fused ? 2 : 6);
    add_stream(tally, &tally->kernels.backward, logits * (is_fused ? 4 : 18), is_fused ? 1 : 4);
}

/* The backward pass clears a gradient for the whole table, scatters into it and adds it up. */
static void add_embedding(struct tally *tally)
{
    const struct job *job = tally->job;
    const double token_bytes = 2 * tally->slice->tokens * job->model->hidden * ACTIVATION_BYTES;
    const double table = (double)job->model->vocab * job->model->hidden / tally->slice->layout->tp;
    add_stream(tally, &tally->kernels.forward, token_bytes, 1);
    add_stream(tally, &tally->kernels.backward,
               token_bytes + table * 2 * (ACTIVATION_BYTES + job->software.grad_bytes), 3);
}

struct block_kernels block_kernels(const struct slice *slice, const struct block *block)
{
    struct tally tally = {slice, slice->job, block};
    if (block->role == BLOCK_LAYER) {
        add_layer(&tally);
    } else if (block->role == BLOCK_HEAD) {
        add_head(&tally);
    } else {
        add_embedding(&tally);
    }
    if (!block->has_backward) {
        tally.kernels.backward = (struct pass){0};
    }
    return tally.kernels;
}
