/* plan/ answers a typed question about training, with no flags and no report. */
#include "support/support.h"

#include "plan/train.h"

#define LLAMA_8B "train --model llama-3.1-8b --accelerator h100 "

static struct train_spec llama_on_h100(void)
{
    struct arena *arena = test_arena();
    struct model *model = ARENA_NEW(arena, struct model);
    struct prices prices = MARKET_PRICES;
    struct error error = {0};
    *model = test_model("--model llama-3.1-8b");
    assert_true(prices_complete(arena, catalog_builtin(arena), &prices, &error));
    const struct train_inputs inputs = train_inputs_open(model, constants_builtin(arena));
    struct train_spec spec = train_spec_open(&inputs, &prices);
    *LIST_PUSH(arena, &spec.clusters) = test_cluster("--accelerator h100");
    return spec;
}

static const struct train_result *planned(const struct train_spec *spec)
{
    struct error error = {0};
    const struct train_result *result = plan_train(test_arena(), spec, &error);
    assert_string_equal(error.message, "");
    assert_non_null(result);
    return result;
}

static void an_open_spec_has_the_defaults_of_the_flags(void **state)
{
    (void)state;
    struct train_spec spec = llama_on_h100();
    *LIST_PUSH(test_arena(), &spec.gpus) = 64;
    spec.conditions.tokens = 1e11;
    const struct outcome *best = planned(&spec)->best;
    const double step_s = plan_step(&best->plan)->time_s;
    const double days = best->run.duration_s / SECONDS_PER_DAY;
    const ridge_report *report = answered(LLAMA_8B "--gpus 64 --tokens 100B");
    assert_near(step_s, number_at(report, "step_time_s"), 1e-12);
    assert_near(days, number_at(report, "days"), 1e-12);
    assert_near(days * best->plan.time.high, number_at(report, "days_high"), 1e-12);
    assert_near(best->bill.usd, number_at(report, "total_usd"), 1e-12);
    assert_near(best->bill.co2_tonnes, number_at(report, "co2_tonnes"), 1e-12);
    assert_true(best->plan.time.low < 1 && best->plan.time.high > 1);
    assert_near(best->plan.time.high * best->plan.speed.low, 1, 1e-12);
}

static void a_deadline_gets_the_cheapest_size_that_meets_it(void **state)
{
    (void)state;
    struct train_spec spec = llama_on_h100();
    spec.conditions.tokens = 1e12;
    spec.deadline_s = 20 * SECONDS_PER_DAY;
    const struct train_result *result = planned(&spec);
    int late = 0;
    assert_true(result->best->run.duration_s <= spec.deadline_s);
    for (size_t i = 0; i < result->sizing.tried.count; i++) {
        const struct outcome *other = &result->sizing.tried.items[i];
        late += !other->is_in_time;
        assert_true(!other->is_in_time || other->bill.usd >= result->best->bill.usd);
    }
    assert_true(late > 0);
}

static void a_slow_gpu_is_costed_against_a_healthy_cluster(void **state)
{
    (void)state;
    struct train_spec spec = llama_on_h100();
    struct cluster_file file = cluster_file_empty();
    *LIST_PUSH(test_arena(), &spec.gpus) = 8;
    *LIST_PUSH(test_arena(), &file.faults) =
        (struct saved_fault){.kind = "slow-gpu", .effect = EFFECT_COMPUTE, .remaining = 0.5};
    spec.clusters.items[0].health = cluster_file_health(&file);
    assert_null(planned(&spec)->faults);
    spec.file = &file;
    const struct fault_costs *costs = planned(&spec)->faults;
    assert_int_equal(costs->each.count, 1);
    assert_near(costs->each.items[0].loss.share, costs->together.share, 1e-12);
    /* Only part of a step is matmuls. */
    assert_true(costs->together.share > 0.25 && costs->together.share < 0.5);
}

static void a_bad_question_names_its_cause(void **state)
{
    (void)state;
    struct error error = {0};
    struct train_spec spec = llama_on_h100();
    spec.budget_usd = 1e4;
    assert_null(plan_train(test_arena(), &spec, &error));
    assert_string_equal(error.option, "tokens");

    spec = llama_on_h100();
    *LIST_PUSH(test_arena(), &spec.gpus) = 8;
    spec.inputs.fixed.tp = 3;
    assert_null(plan_train(test_arena(), &spec, &error));
    assert_string_equal(error.option, "tp");

    spec.clusters.count = 0;
    assert_null(plan_train(test_arena(), &spec, &error));
    assert_string_equal(error.option, "accelerator");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_spec_has_the_defaults_of_the_flags),
        cmocka_unit_test(a_deadline_gets_the_cheapest_size_that_meets_it),
        cmocka_unit_test(a_slow_gpu_is_costed_against_a_healthy_cluster),
        cmocka_unit_test(a_bad_question_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
