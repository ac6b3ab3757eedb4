#include "support/support.h"

#include "base/text.h"
#include "perf/kernel.h"

static const char *const PARTS[] = {"v100-sxm", "a100-sxm-80gb", "l40s",   "h100-sxm", "h20",
                                    "b200",     "gb300",         "mi355x", "tpu-v6e",  "rtx-5090"};

static struct device device_for(const char *flags, enum kernel_library library)
{
    const struct cluster cluster =
        test_cluster(arena_printf(test_arena(), "--accelerator %s", flags));
    return device_of(&cluster, constants_builtin(test_arena()), library);
}

/* From 0 to 1, the same on every run. */
static double draw(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 11) / 0x1p53;
}

static double draw_size(uint64_t *seed, double most)
{
    return floor(pow(most, draw(seed)));
}

static bool draw_bool(uint64_t *seed)
{
    return draw(seed) < 0.5;
}

static enum dtype draw_dtype(uint64_t *seed, const struct device *device)
{
    enum dtype dtype;
    do {
        dtype = (enum dtype)(int)(draw(seed) * DTYPE_COUNT);
    } while (device->matmul_flops[dtype] <= 0);
    return dtype;
}

/* Returns one of the sizes that time must not fall with. */
static double *draw_shape(uint64_t *seed, struct kernel *kernel)
{
    if (kernel->kind == KERNEL_MATMUL) {
        kernel->matmul = (struct matmul_shape){.batches = 1};
        kernel->matmul.columns = draw_size(seed, 65536);
        kernel->matmul.depth = draw_size(seed, 65536);
        kernel->matmul.quantises_input = draw_bool(seed);
        return &kernel->matmul.rows;
    }
    if (kernel->kind == KERNEL_EXPERTS) {
        struct experts_shape *shape = &kernel->experts;
        *shape = (struct experts_shape){.hidden = 4096, .gated = true};
        shape->ffn = 64 * draw_size(seed, 256);
        shape->experts = draw_size(seed, 1024);
        shape->top_k = draw_size(seed, min_of(shape->experts, 22));
        shape->ep = draw_size(seed, min_of(shape->experts, 128));
        shape->sees_all_tokens = draw_bool(seed);
        shape->evenness = draw_bool(seed) ? 0 : draw_size(seed, 1000) / 2;
        return &shape->tokens;
    }
    struct attention_shape *shape = &kernel->attention;
    *shape = (struct attention_shape){.qk_head_dim = 128, .v_head_dim = 128};
    shape->sequences = draw_size(seed, 512);
    shape->queries = draw_size(seed, kernel->kind == KERNEL_PREFILL_ATTENTION ? 8192 : 5);
    shape->attended_keys = draw_size(seed, 131072);
    shape->heads = draw_size(seed, 128);
    shape->kv_heads = draw_size(seed, shape->heads);
    shape->is_latent = kernel->kind == KERNEL_DECODE_ATTENTION && draw_bool(seed);
    shape->writes_cache = draw_bool(seed);
    double *const sizes[] = {&shape->sequences, &shape->attended_keys, &shape->queries};
    return sizes[(int)(draw(seed) * 3)];
}

static void check_growth(const struct device *device, struct kernel *kernel, double *size,
                         const char *part)
{
    double before_s = 0;
    for (int step = 0; step < 140; step++) {
        *size = 0.25 * pow(1.1, step);
        const struct kernel_time time = kernel_time(device, kernel);
        const double limit_s = max_of(kernel_flops(kernel) / device->top_flops[kernel->dtype],
                                      time.memory_bytes / device->top_bytes_per_s);
        if (!isfinite(time.total_s) || time.total_s < max_of(before_s, limit_s) * (1 - 1e-12)) {
            fail_msg("%s on %s at %g: %g s after %g s, with a limit of %g s",
                     KERNEL_KIND_NAMES[kernel->kind], part, *size, time.total_s, before_s, limit_s);
        }
        before_s = time.total_s;
    }
}

static void time_never_falls_with_size_nor_below_the_roofline(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(PARTS) * 3; i++) {
        const struct device device = device_for(PARTS[i / 3], (enum kernel_library)(i % 3));
        for (int round = 0; round < 200; round++) {
            struct kernel kernel = {(enum kernel_kind)(round % PROFILED_KINDS),
                                    draw_dtype(&seed, &device)};
            kernel.stored = draw_bool(&seed) ? kernel.dtype : DTYPE_INT4;
            kernel.block_scales = draw_bool(&seed);
            kernel.is_benchmark = draw_bool(&seed);
            check_growth(&device, &kernel, draw_shape(&seed, &kernel), PARTS[i / 3]);
        }
    }
}

static void assert_profile(const char *part, enum kernel_library library,
                           struct profile_key expected)
{
    const struct device device = device_for(part, library);
    const struct profile_key key = device.kernels.profiles[expected.kind][expected.variant]->key;
    assert_true(profile_key_equal(key, expected));
}

static void open_engines_share_one_latent_kernel_on_older_cores(void **state)
{
    (void)state;
    struct profile_key key = {KERNEL_DECODE_ATTENTION, ARCHITECTURE_ADA, KERNELS_SGLANG,
                              VARIANT_MLA};
    assert_profile("a100", KERNELS_VLLM, key);
    assert_profile("a100", KERNELS_SGLANG, key);
    key.architecture = ARCHITECTURE_BLACKWELL_GDDR;
    assert_profile("rtx-pro-6000", KERNELS_VLLM, key);
    key.library = KERNELS_VENDOR;
    assert_profile("rtx-pro-6000", KERNELS_VENDOR, key);
}

static void what_has_no_timings_inherits_from_the_nearest(void **state)
{
    (void)state;
    struct profile_key key = {KERNEL_DECODE_ATTENTION, ARCHITECTURE_HOPPER, KERNELS_VLLM};
    assert_profile("h100", KERNELS_VLLM, key);
    assert_profile("h100 --mig 3g.40gb", KERNELS_VLLM, key);
    assert_profile("mi300x", KERNELS_VLLM, key);
    key.architecture = ARCHITECTURE_AMPERE;
    assert_profile("v100-sxm", KERNELS_VLLM, key);
    assert_profile("mi250x", KERNELS_VLLM, key);
    key.architecture = ARCHITECTURE_BLACKWELL;
    assert_profile("b300", KERNELS_VLLM, key);
    assert_profile("tpu-v6e", KERNELS_VLLM,
                   (struct profile_key){KERNEL_MATMUL, ARCHITECTURE_GENERIC, KERNELS_VENDOR});
    /* vLLM's own were timed without CUDA graphs. */
    assert_profile("h100", KERNELS_VLLM,
                   (struct profile_key){KERNEL_MATMUL, ARCHITECTURE_HOPPER, KERNELS_VENDOR,
                                        VARIANT_FP8_BLOCK});
}

static void profiles_are_shares_of_rates_that_a_caller_may_scale(void **state)
{
    (void)state;
    const struct kernel large = {KERNEL_MATMUL, DTYPE_BF16, DTYPE_BF16,
                                 .matmul = {16384, 16384, 16384, 1}};
    const struct kernel thin = {KERNEL_MATMUL, DTYPE_BF16, DTYPE_BF16,
                                .matmul = {1, 65536, 16384, 1}};
    const struct device device = device_for("h100", KERNELS_VENDOR);
    struct device slow = device;
    slow.matmul_flops[DTYPE_BF16] /= 2;
    slow.stream_bytes_per_s /= 2;
    slow.launch_s = 0;
    assert_near(kernel_time(&slow, &large).total_s, 2 * kernel_time(&device, &large).total_s, 0.01);
    assert_near(kernel_time(&slow, &thin).total_s, 2 * kernel_time(&device, &thin).total_s, 0.01);
    assert_true(kernel_time(&slow, &thin).floor_s == 0);
}

static void only_a_benchmark_finds_its_cache_in_l2(void **state)
{
    (void)state;
    const struct device device = device_for("l40s", KERNELS_SGLANG);
    struct kernel kernel = {KERNEL_DECODE_ATTENTION, DTYPE_BF16, DTYPE_BF16,
                            .attention = {8, 1, 1024, 32, 8, 128, 128}};
    const double cache_bytes = 8 * 1024 * 8 * 256 * 2;
    assert_near(kernel_time(&device, &kernel).memory_bytes, cache_bytes, 1e-9);
    kernel.is_benchmark = true;
    assert_true(kernel_time(&device, &kernel).memory_bytes < cache_bytes / 2);
}

static void one_token_reads_its_own_experts_and_many_read_all(void **state)
{
    (void)state;
    const struct device device = device_for("h100", KERNELS_VLLM);
    const double expert_bytes = 3.0 * 4096 * 1536 * 2;
    struct kernel kernel = {KERNEL_EXPERTS, DTYPE_BF16, DTYPE_BF16,
                            .experts = {1, 4096, 1536, 128, 8, 1, .gated = true, .evenness = 2}};
    assert_near(kernel_time(&device, &kernel).memory_bytes, 8 * expert_bytes, 1e-9);
    kernel.experts.tokens = 100000;
    assert_near(kernel_time(&device, &kernel).memory_bytes, 128 * expert_bytes, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_never_falls_with_size_nor_below_the_roofline),
        cmocka_unit_test(open_engines_share_one_latent_kernel_on_older_cores),
        cmocka_unit_test(what_has_no_timings_inherits_from_the_nearest),
        cmocka_unit_test(profiles_are_shares_of_rates_that_a_caller_may_scale),
        cmocka_unit_test(only_a_benchmark_finds_its_cache_in_l2),
        cmocka_unit_test(one_token_reads_its_own_experts_and_many_read_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
