/* Fused attention: over prompts and training sequences, and over a KV cache. */
#include "perf/kernel_terms.h"

/* Of one token, over the GPU's KV heads. */
static double cached_values(const struct attention_shape *shape)
{
    return shape->is_latent ? shape->qk_head_dim
                            : shape->kv_heads * (shape->qk_head_dim + shape->v_head_dim);
}

/*
 * Two matmuls for each pair of query and key, and a softmax whose cost does not shrink with the
 * head. Each tile of queries also pays for its masked diagonal and for starting up. Under a causal
 * mask the tiles are unequal, and the GPU ends up waiting for the longest.
 */
struct kernel_time prefill_attention_model(const struct device *device, const struct kernel *kernel,
                                           const struct kernel_profile *profile)
{
    enum { USUAL_WIDTH = 256 };
    const struct attention_shape *shape = &kernel->attention;
    const double width = shape->qk_head_dim + shape->v_head_dim;
    const double pair_s = 2 * (width + profile->softmax) * USUAL_WIDTH /
                          (USUAL_WIDTH + profile->softmax) /
                          (device->attention_flops * profile->rate);
    const double pairs = shape->sequences * shape->heads * max_of(shape->queries, profile->rows) *
                         (shape->attended_keys + profile->ramp);
    const double idle_pairs =
        profile->tail * device->compute_units * device->tile_size *
        (min_of(shape->attended_keys, (shape->queries + 1) / 2) + profile->ramp);
    const double cost = shape->is_backward ? device->constants.attention_backward_cost : 1;

    const double tokens = shape->sequences * shape->queries;
    const double query_bytes = tokens * shape->heads * width * ACTIVATION_BYTES;
    struct kernel_time time = {
        .floor_s = profile->floor * device->launch_s,
        .arithmetic_s =
            max_of(boosted_s(device, kernel, profile, cost * (pairs + idle_pairs) * pair_s),
                   kernel_flops(kernel) / device->top_flops[kernel->dtype]),
        .memory_bytes = query_bytes + shape->sequences * cached_values(shape) *
                                          max_of(shape->queries, shape->attended_keys) *
                                          stored_value_bytes(kernel),
    };
    time.memory_s = time.memory_bytes / device->stream_bytes_per_s;

    const double new_bytes =
        shape->writes_cache ? tokens * cached_values(shape) * ACTIVATION_BYTES : 0;
    const double exposed_bytes =
        profile->input_passes * new_bytes + cost * profile->output_passes * query_bytes;
    time.total_s =
        max_of(time.arithmetic_s + exposed_bytes / device->stream_bytes_per_s, time.memory_s);
    return with_fixed_time(time);
}

/*
 * One block of threads takes the queries that share a KV head, padded to a tile. With too few
 * blocks to fill the GPU, each sequence's keys are split among several, and merged afterwards.
 */
struct kernel_time decode_attention_model(const struct device *device, const struct kernel *kernel,
                                          const struct kernel_profile *profile)
{
    enum { MOST_BLOCK_ROWS = 64, HALF_SPLIT_KEYS = 1000 };
    const struct attention_shape *shape = &kernel->attention;
    const double keys = shape->attended_keys;
    const double kv_heads = shape->is_latent ? 1 : shape->kv_heads;
    const double rows =
        max_of(shape->queries * shape->heads / kv_heads, profile->rows * padding_share(device));
    const double unsplit_blocks = device->runs_in_waves ? device->compute_units / profile->splits *
                                                              min_of(1, MOST_BLOCK_ROWS / rows)
                                                        : 0;
    const double flops = 2 * soft_max(shape->sequences * kv_heads, unsplit_blocks) * rows *
                         (keys + profile->ramp) * (shape->qk_head_dim + shape->v_head_dim);
    const double cache_bytes =
        shape->sequences * keys * cached_values(shape) * stored_value_bytes(kernel);
    struct kernel_time time = {
        .floor_s = profile->floor * device->launch_s,
        .arithmetic_s =
            flops / profile_flops(device, kernel, device->attention_flops, profile->rate),
        .memory_bytes = uncached_bytes(device, kernel, profile, cache_bytes),
    };
    time.memory_s = time.memory_bytes / profile_bytes_per_s(device, profile);
    if (shape->heads <= kv_heads && device->runs_in_waves) {
        /* With no heads to group, a library may leave the Tensor Cores for its plain kernel. */
        const double core_values =
            shape->sequences * keys * cached_values(shape) / device->compute_units;
        time.arithmetic_s = soft_max(time.arithmetic_s, core_values * profile->unshared_ps * PICO);
    }

    const double heads_per_core =
        shape->sequences * shape->queries * shape->heads / device->compute_units;
    time.total_s =
        soft_max(time.arithmetic_s, time.memory_s) + profile->head_us * MICRO * heads_per_core;
    time.latency_s = profile->merge_us * MICRO * keys / (keys + HALF_SPLIT_KEYS);
    return with_fixed_time(time);
}
