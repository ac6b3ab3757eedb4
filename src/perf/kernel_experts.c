/* A routed MLP: sort the tokens, run two grouped matmuls and an activation, and sum the results. */
#include "perf/kernel_terms.h"

struct routing {
    double touched_share; /* of the experts */
    double row_variance;  /* of one expert's rows */
};

/*
 * Popularity follows a gamma distribution whose shape is `evenness`, so the visits are negative
 * binomial; one token visits exactly its own.
 */
static struct routing gamma_routing(const struct device *device, const struct experts_shape *shape,
                                    double mean_rows)
{
    enum { AS_GOOD_AS_EVEN = 1000000 };
    const double evenness = min_of(shape->evenness, AS_GOOD_AS_EVEN);
    const double missed_by_one = 1 - shape->top_k / shape->experts;
    const double skew = mean_rows * device->constants.expert_imbalance;
    struct routing routing = {1, mean_rows + skew * skew / evenness};
    if (missed_by_one > 0) {
        routing.touched_share -=
            pow(1 + shape->tokens * (pow(missed_by_one, -1 / evenness) - 1), -evenness);
    }
    return routing;
}

/*
 * AIConfigurator's power law of exponent 1.01 (collector/helper.py), taken as exactly 1: the logs
 * of the experts' rows are uniform over a span, and rows lost in rounding go to idle experts.
 */
static struct routing power_law_routing(const struct experts_shape *shape, double mean_rows)
{
    static const double MOST_OF_TOKENS = 0.8;
    static const double SPARSE_SPAN = 5.3; /* ln 200, with fewer rows than experts */
    static const double ROUNDED_AWAY = 0.347;
    const double span =
        max_of(1, log(MOST_OF_TOKENS * max_of(shape->tokens, shape->experts / shape->top_k)));
    const double drawn_span = mean_rows > 1 ? span : max_of(span, SPARSE_SPAN);
    const double least_rows = mean_rows * drawn_span / expm1(drawn_span);
    const double most_rows = least_rows + mean_rows * drawn_span;
    const double touched =
        most_rows < 1 ? mean_rows
                      : (log(2 * most_rows) + max_of(0, ROUNDED_AWAY - least_rows)) / drawn_span;
    return (struct routing){
        .touched_share = min_of(touched, min_of(mean_rows, 1)),
        .row_variance = mean_rows * mean_rows * (span / 2 / tanh(span / 2) - 1),
    };
}

struct expert_work {
    double experts; /* that the GPU reads its part of */
    double rows;    /* over all of them */
};

/* Every GPU waits for the one that was sent the most rows. */
static struct expert_work busiest_gpu(const struct device *device,
                                      const struct experts_shape *shape)
{
    /* The expected largest of n normal values is about 0.75 (ln n)^0.85, for n up to 64. */
    static const double LARGEST_FACTOR = 0.75;
    static const double LARGEST_POWER = 0.85;
    /* That GPU is not always the one with the most experts touched. */
    static const double CORRELATION = 0.8;
    const double own = shape->experts / shape->ep;
    const double mean_rows = shape->tokens * shape->top_k / shape->experts;
    const struct routing routing = shape->evenness > 0 ? gamma_routing(device, shape, mean_rows)
                                                       : power_law_routing(shape, mean_rows);
    const double deviations =
        shape->ep > 1 ? LARGEST_FACTOR * pow(log(shape->ep), LARGEST_POWER) : 0;
    const double share = routing.touched_share;
    const double touched = own * share + CORRELATION * deviations * sqrt(own * share * (1 - share));
    const double most_rows = shape->tokens * min_of(shape->top_k, own);
    const double experts = min_of(max_of(touched, 1), min_of(own, most_rows));
    const double rows = own * mean_rows + deviations * sqrt(own * routing.row_variance);
    return (struct expert_work){experts, clamp(rows, experts, most_rows)};
}

struct kernel_time experts_model(const struct device *device, const struct kernel *kernel,
                                 const struct kernel_profile *profile)
{
    enum { HALF_SORTED_TOKENS = 8, SWITCH_STEEPNESS = 4 };
    static const double WIDE_MATRIX_BYTES = 50e6; /* about one L2 */
    const struct experts_shape *shape = &kernel->experts;
    const struct expert_work work = busiest_gpu(device, shape);
    const double up = (shape->gated ? 2 : 1) * shape->ffn;
    const double matrix_bytes = shape->hidden * shape->ffn * stored_value_bytes(kernel);
    const double weight_bytes = work.experts * (shape->gated ? 3 : 2) * matrix_bytes;

    /* Each tile of rows reads its expert again, from L2 only if the expert is small. */
    const double spill = profile->wide_expert * matrix_bytes / (matrix_bytes + WIDE_MATRIX_BYTES);
    const double flops =
        2 * (work.rows + work.experts * profile->rows * padding_share(device)) *
        (up * (shape->hidden + profile->ramp) + shape->hidden * (shape->ffn + profile->ramp));
    /* With more tokens than experts, Triton's untuned kernels take a tile that streams worse. */
    const double tokens = shape->sees_all_tokens ? shape->tokens : work.rows;
    const double switched =
        clamp(SWITCH_STEEPNESS * (tokens * shape->ep / shape->experts - 1), 0, 1);
    /* TensorRT-LLM's were timed on weights never loaded, and outrun a dense matmul of real ones. */
    const struct kernel_profile *dense =
        device->kernels.profiles[KERNEL_MATMUL][profile->key.variant];
    const double rate = kernel->is_benchmark ? profile->rate : min_of(profile->rate, dense->rate);
    struct kernel_time time = {
        .floor_s = profile->floor * device->launch_s,
        .arithmetic_s = flops / profile_flops(device, kernel, device->matmul_flops[kernel->dtype],
                                              rate / (1 + spill)),
        .memory_bytes = uncached_bytes(device, kernel, profile, weight_bytes),
    };
    time.memory_s = time.memory_bytes * (1 + profile->large_tile * switched) /
                    profile_bytes_per_s(device, profile);

    /* Buffers have a slot for each choice of each token, even of another GPU's expert. */
    const double slots = shape->sees_all_tokens ? shape->tokens * shape->top_k : work.rows;
    const double values =
        profile->input_passes * work.rows * (shape->hidden + up) +
        slots * (profile->output_passes * shape->hidden + profile->slot_passes * shape->ffn);
    time.total_s = soft_max(time.arithmetic_s, time.memory_s) +
                   values * ACTIVATION_BYTES / device->stream_bytes_per_s;
    time.latency_s = profile->depth_ns * NANO * shape->hidden +
                     profile->sort_us * MICRO * tokens / (tokens + HALF_SORTED_TOKENS);
    return with_fixed_time(time);
}
