#include "support/support.h"

#define MATMUL "--tokens 4096 --inputs 4096 --outputs 4096"
#define DECODE "--kind decode-attention --context 4096 --heads 32 --head-dim 128"
#define EXPERTS "--kind experts --tokens 64 --hidden 4096 --ffn 1536"

/* Rows of validation/kernel.csv, which the fit does not see. */
static void published_timings_lie_within_their_ranges(void **state)
{
    (void)state;
    static const struct {
        const char *flags;
        double measured_us;
        const char *bound;
    } ROWS[] = {
        {"h100 --engine sglang --tokens 2816 --inputs 3072 --outputs 6144", 139.44, "arithmetic"},
        {"b300 --engine sglang --tokens 3 --inputs 7168 --outputs 12288", 33.87, "memory"},
        {"h100 --engine vllm --kind prefill-attention --batch 32 --context 4096 --heads 32 "
         "--kv-heads 8 --head-dim 128",
         8571.58, "arithmetic"},
        {"b200 --engine vllm --kind decode-attention --batch 256 --context 2048 --heads 16 "
         "--kv-heads 2 --head-dim 128",
         87.24, "memory"},
        {"h100 --engine vllm --kind experts --precision fp8 --tokens 80 --hidden 7168 --ffn 2048 "
         "--experts 256 --top-k 8 --tp 4",
         768.62, "memory"},
    };
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        const ridge_report *report = answered("kernel --accelerator %s", ROWS[i].flags);
        assert_near(number_at(report, "time_us"), ROWS[i].measured_us, 0.12);
        assert_true(number_at(report, "time_us_low") < ROWS[i].measured_us);
        assert_true(number_at(report, "time_us_high") > ROWS[i].measured_us);
        assert_string_equal(string_at(report, "bound"), ROWS[i].bound);
    }
}

static void the_limit_is_the_data_sheet_roofline(void **state)
{
    (void)state;
    const double flops = 2.0 * 4096 * 4096 * 4096;
    const ridge_report *report = answered("kernel --accelerator h100 " MATMUL);
    assert_near(number_at(report, "limit_us"), flops / 989.4e6, 1e-3);
    assert_near(number_at(report, "achieved_tflops"), flops / number_at(report, "time_us") / 1e6,
                1e-9);
    report = answered("kernel --accelerator h100 --tokens 1 --inputs 64 --outputs 64");
    assert_string_equal(string_at(report, "bound"), "launch");
}

static void padding_is_not_called_arithmetic(void **state)
{
    (void)state;
    const ridge_report *report =
        answered("kernel --accelerator h200 --engine sglang --kind experts --tokens 8 "
                 "--hidden 4096 --ffn 14336 --experts 8 --top-k 2");
    assert_string_equal(string_at(report, "bound"), "memory");
}

static double range_width(const char *flags, const char *basis)
{
    const ridge_report *report = answered("kernel " DECODE " --accelerator %s", flags);
    assert_string_equal(string_at(report, "timings.basis"), basis);
    return number_at(report, "time_us_high") / number_at(report, "time_us");
}

static void a_part_without_timings_has_a_wider_range(void **state)
{
    (void)state;
    const double timed = range_width("h100", "timed");
    assert_true(range_width("h100-pcie", "sibling") >= timed);
    assert_true(range_width("h100 --mig 3g.40gb", "sibling") >= timed);
    assert_true(range_width("mi300x", "inherited") > timed);
    assert_true(range_width("a10", "inherited") > timed);
    assert_true(range_width("tpu-v6e", "inherited") > timed);
    assert_true(range_width("a100 --kv-dtype fp8", "inherited") > timed);
}

/* InferSim's timing of 64 such sequences on an H20 reads the cache at 2,951 GB/s. */
static void scarce_arithmetic_does_not_slow_decode_attention(void **state)
{
    (void)state;
    const ridge_report *report =
        answered("kernel --accelerator h20 --engine sglang " DECODE " --kv-heads 8 --batch 64");
    assert_near(number_at(report, "achieved_gbs"), 2951, 0.2);
}

static void a_power_limit_slows_arithmetic(void **state)
{
    (void)state;
    assert_true(
        number_at(answered("kernel --accelerator h100 --power-limit-w 400 " MATMUL), "time_us") >
        1.15 * number_at(answered("kernel --accelerator h100 " MATMUL), "time_us"));
}

static void bad_shapes_and_formats_are_refused(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"--kind matmul needs --tokens, --inputs and --outputs", "--tokens 8 --inputs 8"},
        {"is not for --kind matmul", MATMUL " --heads 8"},
        {"is not for --kind decode-attention", DECODE " --tokens 8"},
        {"no published nvfp4 rate", MATMUL " --precision nvfp4"},
        {"wider than --precision fp8", MATMUL " --precision fp8 --weights bf16"},
        {"only under --precision fp8", MATMUL " --scales block"},
        {"64 is more than the 32 of --heads", DECODE " --kv-heads 64"},
        {"has one KV head", DECODE " --mla on --kv-heads 8"},
        {"9 is more than the 8 of --experts", EXPERTS " --experts 8 --top-k 9"},
        {"16 is more than the 8 of --experts", EXPERTS " --experts 8 --top-k 2 --ep 16"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_refused(CASES[i][0], "kernel --accelerator h100 %s", CASES[i][1]);
    }
    assert_refused("name one", "kernel --accelerator h100,b200 " MATMUL);
    assert_refused("accelerator", "kernel " MATMUL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(published_timings_lie_within_their_ranges),
        cmocka_unit_test(the_limit_is_the_data_sheet_roofline),
        cmocka_unit_test(padding_is_not_called_arithmetic),
        cmocka_unit_test(a_part_without_timings_has_a_wider_range),
        cmocka_unit_test(scarce_arithmetic_does_not_slow_decode_attention),
        cmocka_unit_test(a_power_limit_slows_arithmetic),
        cmocka_unit_test(bad_shapes_and_formats_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
