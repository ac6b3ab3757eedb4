#include "train/sharding.h"

/* A gradient bucket. One that grows reaches a million parameters for each rank. */
#define BUCKET_PARAMETERS 40e6
#define BUCKET_PARAMETERS_PER_RANK 1e6

static void set_memory(const struct job *job, const struct layout *layout,
                       const struct sharding *sharding, int shards, struct pool_sharding *pool)
{
    const struct software *software = &job->software;
    const double owned = 1.0 / shards;
    const bool is_narrow = software_is_narrow(software);
    /* A narrow weight that is kept alone is kept twice, once transposed. */
    const double narrow_bytes =
        is_narrow && !software->casts_from_master ? dtype_bytes(software->precision) : 0;
    const double whole_bytes = is_narrow && software->keeps_narrow_weights
                                   ? 2 * narrow_bytes
                                   : ACTIVATION_BYTES + narrow_bytes;
    const double shard_bytes = software->casts_from_master ? 0 : ACTIVATION_BYTES * owned;
    const double grad_bytes = layout_grad_bytes(job, layout);
    const bool sums_wide = grad_bytes > ACTIVATION_BYTES;

    pool->owned_share = owned;
    pool->weight_bytes = sharding->is_transient ? shard_bytes : whole_bytes;
    pool->frozen_share = sharding->is_transient ? owned : 1;
    pool->optimizer_bytes = job_optimizer_bytes(job) * owned;
    pool->gradient_bytes = grad_bytes * owned;
    if (layout->zero < ZERO_GRADIENTS) {
        pool->gradient_bytes = grad_bytes + (sums_wide ? software->grad_copy_bytes : 0);
    } else if (layout->pp > 1) {
        pool->gradient_bytes = (shards > 1 ? pool->gradient_bytes : 0) + grad_bytes;
    }
    /* DeepSpeed widens its whole shard of the gradients at once, except under ZeRO-3. */
    if (software->works_in_buckets && !sums_wide && layout->zero < ZERO_WEIGHTS &&
        job->recipe.offload == OFFLOAD_NONE) {
        pool->update_bytes = dtype_bytes(DTYPE_FP32) * owned;
    }
    if (job->recipe.offload != OFFLOAD_NONE) {
        pool->host_bytes = pool->optimizer_bytes + dtype_bytes(DTYPE_FP32) * owned;
        pool->optimizer_bytes = 0;
        pool->gradient_bytes = sharding->reduces_each_micro_batch ? 0 : pool->gradient_bytes;
    }
    if (job->recipe.offload == OFFLOAD_ALL && sharding->is_transient) {
        pool->host_bytes += pool->weight_bytes;
        pool->frozen_host_share = pool->frozen_share;
        pool->weight_bytes = pool->frozen_share = 0;
    }
}

static double message_parameters(const struct software *software, int zero, int replicas,
                                 double layer_parameters)
{
    if (software->works_in_buckets) {
        return zero == ZERO_WEIGHTS ? clamp(layer_parameters, 1, PREFETCH_PARAMETERS)
                                    : DEEPSPEED_BUCKET_PARAMETERS;
    }
    if (zero == ZERO_WEIGHTS || (software->casts_from_master && zero > 0)) {
        return max_of(layer_parameters, 1);
    }
    return max_of(BUCKET_PARAMETERS,
                  software->grows_buckets * BUCKET_PARAMETERS_PER_RANK * replicas);
}

static void set_transfers(const struct job *job, const struct layout *layout, struct group replicas,
                          int shards, double layer_parameters, struct pool_sharding *pool)
{
    const double message =
        message_parameters(&job->software, layout->zero, replicas.ranks, layer_parameters);
    const struct group within = {shards, replicas.stride};
    const struct group between = {replicas.ranks / shards, replicas.stride * shards};
    const double weight_bytes = message * ACTIVATION_BYTES;
    const double gradient_bytes = message * layout_reduce_bytes(job, layout);
    pool->gather_s_per_byte =
        collective_s(job->links, OP_ALL_GATHER, within, weight_bytes) / weight_bytes;
    /* Below ZeRO-3, DeepSpeed sums whole buckets, and each rank then keeps its part. */
    const bool sums_whole = job->software.works_in_buckets && layout->zero < ZERO_WEIGHTS;
    pool->reduce_s = collective_s(job->links, sums_whole ? OP_ALL_REDUCE : OP_REDUCE_SCATTER,
                                  within, gradient_bytes) /
                     message;
    pool->replica_s =
        collective_s(job->links, OP_ALL_REDUCE, between, gradient_bytes / shards) / message;
}

struct sharding sharding_of(const struct job *job, const struct layout *layout,
                            const struct weights *layer)
{
    /* Under a pipeline, FSDP keeps the stage whole until the step's last micro-batch. */
    const bool is_alone = layout->pp == 1;
    const bool is_narrow = software_is_narrow(&job->software);
    struct sharding sharding = {
        .zero = layout->zero,
        .shard_group = layout->shard_group,
        .reduces_each_micro_batch = is_alone && layout->zero >= ZERO_GRADIENTS,
        .is_transient = is_alone && layout->zero == ZERO_WEIGHTS,
        .gathered_bytes = is_narrow && job->software.gathers_narrow_weights ? dtype_bytes(DTYPE_FP8)
                                                                            : ACTIVATION_BYTES,
    };
    if (sharding.is_transient) {
        sharding.gathers_each_micro_batch = 2;
    } else if (sharding.reduces_each_micro_batch && job->software.casts_from_master) {
        sharding.gathers_each_micro_batch = 1;
    }
    const int strides[POOL_COUNT] = {layout->tp, layout->ep * layout_expert_tp(layout)};
    const int ranks_in_shard_group = layout->shard_group * layout->tp;
    for (int pool = 0; pool < (job->experts > 0 ? POOL_COUNT : 1); pool++) {
        const struct group replicas = {job->gpus / layout->pp / strides[pool], strides[pool]};
        const int shards = greatest_common_divisor(
            replicas.ranks, max_int(ranks_in_shard_group / strides[pool], 1));
        set_memory(job, layout, &sharding, shards, &sharding.pools[pool]);
        set_transfers(job, layout, replicas, shards,
                      layer->trained[pool] + layer->frozen_bytes[pool] / ACTIVATION_BYTES,
                      &sharding.pools[pool]);
        sharding.communicators += (shards > 1) + (replicas.ranks > shards);
    }
    return sharding;
}
