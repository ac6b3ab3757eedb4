#include "configs.h"

#include "base/random.h"
#include "model/builtin.h"
#include "ops/flops.h"

static void latent_attention_caches_its_latent_only(void **state)
{
    (void)state;
    const ridge_report *report = answered("model --model deepseek-v3 --kv-dtype bf16");
    assert_near(number_at(report, "kv_bytes_per_token"), 70272, 0);
    assert_near(number_at(report, "parameters"), 671026404352, 0);
    assert_near(number_at(report, "active_parameters"), 37552282624, 0);
}

static void the_cache_is_sized_from_kv_heads(void **state)
{
    (void)state;
    const char *question = "model --model llama-3.1-70b --seq-len 32768";
    assert_near(number_at(answered("%s", question), "cache_bytes"), 10 * GIB, 0);
    assert_near(number_at(answered("%s --kv-dtype fp8", question), "cache_bytes"), 5 * GIB, 0);
}

static void windowed_layers_cache_their_window_only(void **state)
{
    (void)state;
    const ridge_report *report =
        answered("model --model gpt-oss-120b --kv-dtype fp8 --seq-len 64Ki");
    const double cache_gib = number_at(report, "cache_bytes") / GIB;
    assert_near(cache_gib, 18.0 * 1024 * (65536 + 128) / GIB, 0);
    assert_near(cache_gib, 1.13, 0.005);
    assert_true(number_at(report, "weights_gib") + 64 * cache_gib < 150); /* so a B200 holds them */
}

static void windowed_layers_compute_their_window_only(void **state)
{
    (void)state;
    const struct model model = test_model("--model gpt-oss-20b");
    const double per_key = 2.0 * 64 * (64 + 64);
    const double window_keys = 128 - 128.0 * 128 / (2 * 4096);
    assert_near(mixer_attended_tokens(&model.kinds[0].mixer, 4096), 128, 0);
    assert_near(forward_flops_per_token(&model, 4096) - forward_flops_per_token(&model, 0),
                12 * per_key * (window_keys + 2048), 1e-12);
}

static void flops_are_two_for_each_weight_that_a_token_passes(void **state)
{
    (void)state;
    const struct model model = test_model("--model mixtral-8x7b");
    const double looked_up = 32000.0 * 4096;
    const double norms = (2 * 32 + 1) * 4096.0;
    assert_near(forward_flops_per_token(&model, 0),
                2 * (model_active_parameters(&model) - looked_up - norms), 0);
}

static void chunks_start_afresh(void **state)
{
    (void)state;
    const struct mixer chunked = {
        .kind = MIXER_ATTENTION, .window_tokens = 100, .chunked_window = true};
    assert_near(mixer_mean_attended_tokens(&chunked, 60), 30, 0);
    assert_near(mixer_mean_attended_tokens(&chunked, 300), 50, 0);
    assert_near(mixer_mean_attended_tokens(&chunked, 150), (100 * 50 + 50 * 25) / 150.0, 1e-12);
}

static void sparse_attention_reads_little_but_caches_all(void **state)
{
    (void)state;
    const struct model model = test_model("--model deepseek-v3.2");
    assert_near(mixer_attended_tokens(&model.kinds[0].mixer, 1e5), 2048, 0);
    assert_near(model_cache_bytes(&model, DTYPE_FP8, 1e5), 1e5 * 61 * (512 + 64 + 128), 0);
}

static void compressed_attention_pools_its_cache(void **state)
{
    (void)state;
    const struct model model = small_model(
        "deepseek_v4", "'head_dim': 32, 'q_lora_rank': 8, 'o_groups': 2, 'o_lora_rank': 8, "
                       "'sliding_window': 10, 'index_n_heads': 2, 'index_head_dim': 8, "
                       "'index_topk': 16, 'compress_ratios': [0, 4, 128, 128]");
    assert_near(mixer_attended_tokens(&model.kinds[1].mixer, 1280), 10 + 16, 0);
    assert_near(mixer_attended_tokens(&model.kinds[2].mixer, 1280), 10 + 10, 0);
    assert_near(model_cache_bytes(&model, DTYPE_FP8, 1280),
                4 * 10 * 32 + 320 * (32 + 8) + 2 * 10 * 32, 0);
}

static void recurrent_state_does_not_grow(void **state)
{
    (void)state;
    const struct model model = small_model("mamba", "'state_size': 16");
    const double bytes = 4 * 128 * (16 + 3) * 2;
    assert_near(model_kv_bytes_per_token(&model, DTYPE_BF16), 0, 0);
    assert_near(model_cache_bytes(&model, DTYPE_FP8, 1), bytes, 0);
    assert_near(model_cache_bytes(&model, DTYPE_FP8, 1e6), bytes, 0);
    const struct model wide =
        small_model("mamba", "'state_size': 16, 'mamba_ssm_dtype': 'float32'");
    assert_near(model_cache_bytes(&wide, DTYPE_FP8, 1), 2 * bytes, 0);
}

static void shared_and_cross_attention_layers_keep_no_cache(void **state)
{
    (void)state;
    const struct model shared = small_model("llama", "'num_kv_shared_layers': 3");
    const struct model crossed = small_model("mllama_text_model", "'cross_attention_layers': [1]");
    assert_near(model_kv_bytes_per_token(&shared, DTYPE_FP8), 1 * 64, 0);
    assert_near(model_kv_bytes_per_token(&crossed, DTYPE_FP8), 3 * 64, 0);
}

static void the_parts_add_up_and_figures_grow_with_context(void **state)
{
    (void)state;
    static const char *const PARTS[] = {"experts",   "dense_mlp",  "attention",
                                        "recurrent", "embeddings", "other"};
    struct random random = {7};
    for (size_t i = 0; i < builtin_model_count(); i++) {
        const char *flags = arena_printf(test_arena(), "--model %s --layers %d",
                                         builtin_model_at(i).name, 1 + random_below(&random, 200));
        const ridge_report *report = answered("model %s", flags);
        double sum = 0;
        for (size_t part = 0; part < COUNT_OF(PARTS); part++) {
            const char *path = arena_printf(test_arena(), "parameters_by_part.%s", PARTS[part]);
            sum += number_or(ridge_report_number(report, path), 0);
        }
        assert_near(sum, number_at(report, "parameters"), 0);

        const struct model model = test_model(flags);
        const double tokens = 1 + random_below(&random, 100000);
        assert_true(model_cache_bytes(&model, DTYPE_BF16, 2 * tokens) >=
                    model_cache_bytes(&model, DTYPE_BF16, tokens));
        assert_true(forward_flops_per_token(&model, tokens) >= forward_flops_per_token(&model, 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(latent_attention_caches_its_latent_only),
        cmocka_unit_test(the_cache_is_sized_from_kv_heads),
        cmocka_unit_test(windowed_layers_cache_their_window_only),
        cmocka_unit_test(windowed_layers_compute_their_window_only),
        cmocka_unit_test(flops_are_two_for_each_weight_that_a_token_passes),
        cmocka_unit_test(chunks_start_afresh),
        cmocka_unit_test(sparse_attention_reads_little_but_caches_all),
        cmocka_unit_test(compressed_attention_pools_its_cache),
        cmocka_unit_test(recurrent_state_does_not_grow),
        cmocka_unit_test(shared_and_cross_attention_layers_keep_no_cache),
        cmocka_unit_test(the_parts_add_up_and_figures_grow_with_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
