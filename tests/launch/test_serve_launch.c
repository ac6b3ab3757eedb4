#include "support/support.h"

#include <string.h>

#define EXPERTS                                                                                    \
    "serve --model deepseek-v3 --accelerator h200 --gpus 8 --tp 1 --attention-dp 8 --ep 8 "
#define DENSE "serve --model llama-3.1-8b --accelerator h100 "

static const char *command_of(const char *flags)
{
    return string_at(answered("%s", flags), "engine_command");
}

static void test_vllm_counts_attention_ranks_apart_from_tp(void **state)
{
    (void)state;
    const char *command = command_of(EXPERTS "--kv-dtype fp8");
    assert_contains(command, "vllm serve deepseek-ai/DeepSeek-V3 --tensor-parallel-size 1");
    assert_contains(command, "--data-parallel-size 8");
    assert_contains(command, "--enable-expert-parallel");
    assert_contains(command, "--kv-cache-dtype fp8");
}

static void test_sglang_takes_the_whole_stage_and_divides_its_limits(void **state)
{
    (void)state;
    const char *command = command_of(EXPERTS "--engine sglang --max-num-batched-tokens 4096");
    assert_contains(command, "--tensor-parallel-size 8");
    assert_contains(command, "--enable-dp-attention");
    assert_contains(command, "--chunked-prefill-size 32768");
}

static void test_trtllm_takes_a_share_of_free_memory(void **state)
{
    (void)state;
    const char *command = command_of(EXPERTS "--engine trtllm");
    assert_contains(command, "--tp_size 8 --ep_size 8");
    assert_contains(command, "--enable_attention_dp");
    assert_contains(command, "--kv_cache_free_gpu_memory_fraction 0.9");
}

static void test_each_pool_has_its_command(void **state)
{
    (void)state;
    const ridge_report *report = answered(DENSE "--engine sglang --gpus 3 --tp 2 --prefill-gpus 1");
    assert_contains(string_at(report, "engine_command"), "--disaggregation-mode decode");
    assert_contains(string_at(report, "prefill_engine_command"), "--disaggregation-mode prefill");
}

static void test_only_fp8_is_quantised_on_loading(void **state)
{
    (void)state;
    assert_contains(command_of(DENSE "--weights fp8"), "--quantization fp8");
    assert_null(strstr(command_of(DENSE "--weights int4"), "--quantization"));
}

static void test_checkpoint_stays_one_word(void **state)
{
    (void)state;
    const ridge_report *report = answered(DENSE "--model-path '-my model; $(true)'");
    assert_contains(string_at(report, "engine_command"), "serve './-my model; $(true)' ");
    assert_string_equal(string_at(report, "engine_command_words.2"), "./-my model; $(true)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_vllm_counts_attention_ranks_apart_from_tp),
        cmocka_unit_test(test_sglang_takes_the_whole_stage_and_divides_its_limits),
        cmocka_unit_test(test_trtllm_takes_a_share_of_free_memory),
        cmocka_unit_test(test_each_pool_has_its_command),
        cmocka_unit_test(test_only_fp8_is_quantised_on_loading),
        cmocka_unit_test(test_checkpoint_stays_one_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
