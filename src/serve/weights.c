/* The terms of a step that multiply tokens by weights. */
#include "serve/terms.h"

/* Two norms, QKV, rotary, the cache write, attention and its merge, and the output projection. */
static const double ATTENTION_KERNELS = 7;
/* Two matmuls and the activation. */
static const double MLP_KERNELS = 3;
/* Half a tile. */
static const double HALF_BATCHED_ROWS = 64;
/* Values of the hidden size that a token's norms and residual adds read and write in a layer. */
static const double NORM_TRAFFIC = 8;
/* The same for each value of a query or key that has a norm: copied out, then scaled. */
static const double QK_NORM_TRAFFIC = 4;
/* Of the hidden size, for each expert that it visits: gathered, scattered, and summed. */
static const double ROUTING_TRAFFIC = 3;
/* A logit is written, widened to fp32, and read to be sampled. */
static const double SAMPLING_BYTES_PER_LOGIT = 12;
/* The expected largest of n normal values is about this times sqrt(ln n), for n up to 64. */
static const double LARGEST_OF_MANY = 1.0;

/* Hopper's and the data-centre Blackwell's matrix instructions take this many rows at once. */
static const double WIDE_INSTRUCTION_ROWS = 64;
static const double NARROW_INSTRUCTION_ROWS = 16;

static void add_roofline(struct kernel_time kernel, double times, struct step_time *time)
{
    const enum step_part part =
        kernel.memory_s > kernel.arithmetic_s ? PART_WEIGHT_READS : PART_ARITHMETIC;
    time->parts_s[part] += times * kernel.total_s;
}

/* From 4 bits to 16. */
static bool is_unpacked(const struct serve_setup *setup, enum dtype stored)
{
    return dtype_bytes(stored) < 1 && dtype_bytes(serve_arithmetic_dtype(setup, stored)) > 1;
}

/* The device as kernels for weights stored this way see it. Widening them costs both rates. */
static struct device weight_device(const struct serve_setup *setup, enum dtype stored)
{
    struct device device = setup->device;
    const enum dtype arithmetic = serve_arithmetic_dtype(setup, stored);
    device.stream_bytes_per_s *= setup->stack.weight_stream_share;
    if (is_unpacked(setup, stored)) {
        device.stream_bytes_per_s *= setup->tuning.widened_stream_share;
    }
    if (serve_widens(setup, stored)) {
        device.matmul_flops[arithmetic] *= setup->tuning.widened_matmul_share;
    }
    return device;
}

/* A batch smaller than one instruction wastes the rest, which shows where arithmetic is scarce. */
static double filled_share(const struct serve_setup *setup, enum dtype stored, double rows)
{
    const int capability = setup->cluster->accelerator.compute_capability;
    if (serve_widens(setup, stored) || capability < HOPPER || capability >= BLACKWELL_GDDR) {
        return 1;
    }
    return clamp(rows, NARROW_INSTRUCTION_ROWS, WIDE_INSTRUCTION_ROWS) / WIDE_INSTRUCTION_ROWS;
}

/*
 * Kernels for NVFP4, and the open ones for fp8 on GDDR Blackwell, have one size of tile and never
 * split its depth. However few rows there are, one core works through a whole tile.
 */
static double whole_tile_s(const struct serve_setup *setup, enum dtype arithmetic, double depth)
{
    const struct device *device = &setup->device;
    const bool has_one_tile = arithmetic == DTYPE_NVFP4 ||
                              (arithmetic == DTYPE_FP8 && setup->software.has_portable_kernels &&
                               setup->cluster->accelerator.compute_capability >= BLACKWELL_GDDR);
    /* So few cores are busy that none is throttled. */
    const double core_flops = setup->cluster->accelerator.peak_flops[arithmetic] *
                              setup->cluster->health.compute / device->compute_units;
    return has_one_tile ? 2 * device->tile_size * device->tile_size * depth / core_flops : 0;
}

static struct kernel_time weight_matmul(const struct serve_setup *setup, enum dtype stored,
                                        double rows, struct matrix_shard shard)
{
    const enum dtype arithmetic = serve_arithmetic_dtype(setup, stored);
    struct device device = weight_device(setup, stored);
    device.matmul_flops[arithmetic] *= filled_share(setup, stored, rows);
    const struct matmul matmul = {
        .rows = rows,
        .columns = shard.outputs,
        .depth = shard.inputs,
        .batches = 1,
        .dtype = arithmetic,
        .weight_bytes = storage_weight_bytes(&setup->storage, stored),
    };
    struct kernel_time time = matmul_time(&device, matmul);
    const double tile_s = whole_tile_s(setup, arithmetic, shard.inputs);
    time.arithmetic_s = max_of(time.arithmetic_s, tile_s);
    time.total_s = max_of(time.total_s, tile_s);
    return time;
}

static void add_elementwise(const struct serve_setup *setup, double values, struct step_time *time)
{
    time->parts_s[PART_SMALL_KERNELS] += values * setup->tuning.elementwise_passes *
                                         setup->unfused_share * dtype_bytes(setup->storage.dtype) /
                                         setup->device.stream_bytes_per_s;
}

static void add_dense_layer(const struct replica *replica, const struct layer_kind *kind,
                            double tokens, struct step_time *time)
{
    const struct serve_setup *setup = replica->setup;
    const double hidden = setup->model->hidden;
    const int tp = replica->layout.tp;
    double values = NORM_TRAFFIC * hidden;
    for (int i = 0; i < kind->mixer.projection_count; i++) {
        const struct matrix_shard shard =
            projection_shard(&kind->mixer, kind->mixer.projections[i], tp);
        add_roofline(weight_matmul(setup, setup->storage.mixer, tokens, shard), kind->count, time);
        values += kind->mixer.projections[i].split == SPLIT_INPUT ? 0 : 2 * shard.outputs;
    }
    if (kind->mixer.qk_norm != QK_SPAN_NONE) {
        values += QK_NORM_TRAFFIC * kind->mixer.qk_head_dim *
                  (kind->mixer.heads + kind->mixer.kv_heads) / tp;
    }
    if (kind->mlp.dense_ffn > 0) {
        const double width = (double)kind->mlp.dense_ffn / tp;
        const struct matrix_shard up = {hidden, (mlp_matrices(&kind->mlp) - 1) * width};
        const struct matrix_shard down = {width, hidden};
        add_roofline(weight_matmul(setup, setup->storage.dense_mlp, tokens, up), kind->count, time);
        add_roofline(weight_matmul(setup, setup->storage.dense_mlp, tokens, down), kind->count,
                     time);
        values += up.outputs + width;
    }
    add_elementwise(setup, kind->count * tokens * values, time);
}

/* Released fp8 expert models have them. NVIDIA's quantiser gives each tensor one scale. */
static bool has_block_scales(const struct serve_setup *setup)
{
    return setup->storage.experts == DTYPE_FP8 &&
           (setup->model->storage.experts == DTYPE_FP8 || setup->software.quantises_in_blocks);
}

/* The kernels of a step, by what they cost. */
struct kernel_counts {
    double plain;
    double routing; /* launched together with the experts, by one call from the host */
    double special; /* of latent attention and of block scales */
    double scans;   /* layers that scan a prompt in chunks */
};

static struct kernel_counts kernel_counts_of(const struct serve_setup *setup)
{
    const struct serve_tuning *tuning = &setup->tuning;
    const bool fuses_routing = setup->device.matmul_flops[DTYPE_MXFP4] > 0;
    struct kernel_counts counts = {0};
    for (int i = 0; i < setup->model->kind_count; i++) {
        const struct layer_kind *kind = &setup->model->kinds[i];
        const double layers = kind->count;
        /* Shared experts run beside the routed ones, on a stream of their own. */
        counts.plain += kind->mlp.dense_ffn > 0 || kind->mlp.experts > 0 ? layers * MLP_KERNELS : 0;
        counts.plain += kind->mixer.kind != MIXER_NONE ? layers * ATTENTION_KERNELS : 0;
        counts.plain += kind->mixer.qk_norm != QK_SPAN_NONE ? layers * tuning->qk_norm_kernels : 0;
        if (kind->mlp.experts > 0) {
            counts.routing +=
                layers * (fuses_routing ? tuning->fused_router_kernels : tuning->router_kernels);
            counts.special += has_block_scales(setup) ? layers * tuning->block_scale_kernels : 0;
        }
        if (kind->mixer.kind == MIXER_MLA) {
            counts.special += layers * tuning->latent_kernels;
        } else if (mixer_is_recurrent(&kind->mixer)) {
            counts.plain += layers * tuning->recurrent_kernels;
            counts.scans += layers;
        }
    }
    return counts;
}

void add_dense_term(const struct replica *replica, double rank_tokens, struct step_time *time)
{
    const struct serve_setup *setup = replica->setup;
    /* Kernels for a few rows are special cases, and leaner than the general ones. */
    const double batched = rank_tokens / (rank_tokens + HALF_BATCHED_ROWS);
    const double kernel_us = setup->stack.kernel_us + batched * setup->stack.batched_kernel_us;
    for (int i = 0; i < setup->model->kind_count; i++) {
        add_dense_layer(replica, &setup->model->kinds[i], rank_tokens, time);
    }
    const struct kernel_counts counts = kernel_counts_of(setup);
    const double kernels =
        counts.plain + counts.routing + counts.special * setup->stack.special_kernel_cost;
    time->parts_s[PART_SMALL_KERNELS] += kernels * setup->unfused_share * kernel_us * MICRO;
}

/*
 * The share of experts that `tokens` visit. Popularity follows a gamma distribution whose shape
 * is `evenness`, so the visits are negative binomial; one token visits exactly its own.
 */
static double touched_share(const struct mlp *mlp, double tokens, double evenness)
{
    const double missed_by_one = 1 - (double)mlp->experts_per_token / mlp->experts;
    if (missed_by_one <= 0) {
        return 1;
    }
    return 1 - pow(1 + tokens * (pow(missed_by_one, -1 / evenness) - 1), -evenness);
}

struct expert_work {
    double experts; /* that one GPU reads its part of */
    double rows;    /* over all of them */
};

/* Every group of experts waits for the busiest. */
static struct expert_work busiest_group(const struct replica *replica, const struct mlp *mlp,
                                        double tokens)
{
    const double evenness = replica->setup->tuning.expert_evenness;
    const double groups = replica->layout.ep;
    const double own = mlp->experts / groups;
    const double share = touched_share(mlp, tokens, evenness);
    const double rows = tokens * mlp->experts_per_token / groups;
    const double skew = rows * replica->setup->tuning.expert_imbalance / sqrt(evenness * own);
    const double deviations = LARGEST_OF_MANY * sqrt(log(groups));
    return (struct expert_work){
        .experts = min_of(own, own * share + deviations * sqrt(own * share * (1 - share))),
        .rows = min_of(rows + deviations * sqrt(rows + skew * skew), rows * groups),
    };
}

static double expert_matmul_share(const struct serve_setup *setup)
{
    const struct serve_tuning *tuning = &setup->tuning;
    /* TensorRT-LLM too runs Triton's kernels on experts that the GPU must unpack. */
    const bool is_portable =
        setup->software.has_portable_kernels || is_unpacked(setup, setup->storage.experts);
    return tuning->expert_matmul_share * (is_portable ? tuning->portable_expert_share : 1) *
           (has_block_scales(setup) ? tuning->block_scale_share : 1);
}

static void add_expert_layer(const struct replica *replica, const struct layer_kind *kind,
                             double tokens, struct step_time *time)
{
    const struct serve_setup *setup = replica->setup;
    const struct mlp *mlp = &kind->mlp;
    const enum dtype stored = setup->storage.experts;
    const enum dtype arithmetic = serve_arithmetic_dtype(setup, stored);
    const struct expert_work work = busiest_group(replica, mlp, tokens);
    const double width =
        (double)mlp->expert_ffn * replica->layout.ep / serve_stage_gpus(replica->layout);
    struct device device = weight_device(setup, stored);
    device.matmul_flops[arithmetic] *= expert_matmul_share(setup);

    struct matmul matmul = {
        .rows = work.rows / work.experts + setup->tuning.expert_padding_rows,
        .columns = (mlp_matrices(mlp) - 1) * width,
        .depth = mlp->expert_inputs,
        .batches = work.experts,
        .dtype = arithmetic,
        .weight_bytes = storage_weight_bytes(&setup->storage, stored),
    };
    add_roofline(matmul_time(&device, matmul), kind->count, time);
    matmul.columns = mlp->expert_inputs;
    matmul.depth = width;
    add_roofline(matmul_time(&device, matmul), kind->count, time);
    add_elementwise(setup,
                    kind->count * work.rows *
                        (ROUTING_TRAFFIC * mlp->expert_inputs + mlp_matrices(mlp) * width),
                    time);
}

void add_expert_term(const struct replica *replica, double tokens, struct step_time *time)
{
    const struct model *model = replica->setup->model;
    for (int i = 0; i < model->kind_count; i++) {
        if (model->kinds[i].mlp.experts > 0) {
            add_expert_layer(replica, &model->kinds[i], tokens, time);
        }
    }
}

void add_logits_term(const struct replica *replica, double rows, struct step_time *time)
{
    const struct serve_setup *setup = replica->setup;
    const struct model *model = setup->model;
    const int tp = replica->layout.tp;
    const struct matrix_shard head = {model->hidden, (double)model->vocab / tp};
    const double logits = rows * model->vocab;
    add_roofline(weight_matmul(setup, setup->storage.dtype, rows, head), 1, time);
    time->parts_s[PART_SMALL_KERNELS] +=
        logits * SAMPLING_BYTES_PER_LOGIT / setup->device.stream_bytes_per_s;
    time->parts_s[PART_LINKS] += collective_s(setup->links, OP_ALL_GATHER, (struct group){tp, 1},
                                              logits * dtype_bytes(setup->storage.dtype));
}

double step_launch_count(const struct replica *replica)
{
    const struct kernel_counts counts = kernel_counts_of(replica->setup);
    return counts.plain + counts.special + counts.scans * replica->setup->tuning.scan_launches;
}
