/* Serving plans from a typed spec, with no flags and no report. */
#include "support/support.h"

#include "plan/serve.h"

static struct serve_spec spec_of(const char *model_flags, struct load load)
{
    struct arena *arena = test_arena();
    struct model *model = ARENA_NEW(arena, struct model);
    struct cluster *cluster = ARENA_NEW(arena, struct cluster);
    *model = test_model(model_flags);
    *cluster = test_cluster("--accelerator h100");
    struct serve_spec spec =
        serve_spec_open(model, cluster, catalog_builtin(arena), constants_builtin(arena));
    spec.load = load;
    return spec;
}

static struct serve_result planned(const struct serve_spec *spec)
{
    struct serve_result result;
    struct error error;
    assert_true(plan_serve(test_arena(), spec, &result, &error));
    return result;
}

static void an_open_spec_has_the_defaults_of_the_command(void **state)
{
    (void)state;
    struct serve_spec spec =
        spec_of("--model llama-3.1-8b", serve_uniform_load(LOAD_RATE, 60, 1000, 200));
    struct prices prices = MARKET_PRICES;
    struct error error;
    assert_true(prices_complete(test_arena(), spec.storage.catalog, &prices, &error));
    spec.prices = &prices;
    spec.load.requests = 400;
    spec.simulation.is_wanted = true;
    spec.targets.tpot_s = 15 * MILLI;
    const struct serve_result result = planned(&spec);
    const double tpot_ms = result.state.tpot_s / MILLI;
    const ridge_report *report =
        answered("serve --model llama-3.1-8b --accelerator h100 --rate 60 --input-tokens 1000 "
                 "--output-tokens 200 --requests 400 --max-tpot-ms 15");

    assert_true(serve_is_simulated(&result));
    assert_int_equal(result.verdict, SERVE_OK);
    assert_true(result.spreads.tpot.low < result.spreads.tpot.high);
    assert_near(result.gpus, number_at(report, "gpus"), 0);
    assert_near(tpot_ms, number_at(report, "tpot_ms"), 1e-9);
    assert_near(tpot_ms * result.spreads.tpot.high, number_at(report, "tpot_ms_high"), 1e-9);
    assert_near(result.state.tail_ttft_s / MILLI, number_at(report, "ttft_at_percentile_ms"), 1e-9);
    assert_near(result.cold_start.time_s, number_at(report, "cold_start_s"), 1e-9);
    assert_near(result.cost.usd_per_hour, number_at(report, "usd_per_hour"), 1e-9);
}

static void advice_that_is_followed_makes_a_model_fit(void **state)
{
    (void)state;
    struct serve_spec spec =
        spec_of("--model qwen3-32b", serve_uniform_load(LOAD_CONCURRENCY, 4, 1000, 200));
    spec.gpus = 1;
    spec.engine.memory_utilization = 0.6;
    const struct serve_result unfit = planned(&spec);
    const struct serve_advice advice = serve_advice_of(test_arena(), &unfit);
    assert_int_equal(unfit.verdict, SERVE_DOES_NOT_FIT);
    assert_int_equal(unfit.bottleneck, BOTTLENECK_MEMORY_CAPACITY);
    assert_string_equal(advice.change, "--gpu-memory-utilization 0.95");

    spec.engine.memory_utilization = 0.95;
    const struct serve_result advised = planned(&spec);
    assert_int_equal(advised.verdict, SERVE_OK);
    assert_near(advised.state.tpot_s, advice.candidate.state.tpot_s, 0);
    assert_true(isnan(advised.cost.usd_per_hour));
}

static void a_bad_spec_is_refused(void **state)
{
    (void)state;
    struct serve_spec spec =
        spec_of("--model llama-3.1-8b", serve_uniform_load(LOAD_BATCH, 4, 1000, 200));
    struct serve_result result;
    struct error error;
    spec.engine.max_model_len = 1024;
    assert_false(plan_serve(test_arena(), &spec, &result, &error));
    assert_contains(error.message, "give 1200 or more");

    spec.engine.max_model_len = UNSET;
    spec.load = (struct load){0};
    assert_false(plan_serve(test_arena(), &spec, &result, &error));
    assert_contains(error.message, "needs a load");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_spec_has_the_defaults_of_the_command),
        cmocka_unit_test(advice_that_is_followed_makes_a_model_fit),
        cmocka_unit_test(a_bad_spec_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
