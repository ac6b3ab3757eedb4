/* The simulator against queueing theory, the closed form and its own books. */
#include "support/support.h"

#include "base/number.h"
#include "serve/engine.h"
#include "serve/sim.h"

static const char ONE_A100[] = "serve --model llama-3.1-8b --accelerator a100 --gpus 1";
static const struct latency_targets NO_TARGETS = {NAN, NAN, 95};

static void assert_agreement(const char *closed_flags, const char *simulated_flags,
                             double tolerance)
{
    static const char *const KEYS[] = {"ttft_ms", "tpot_ms", "output_tokens_per_s"};
    const ridge_report *closed = answered("%s", closed_flags);
    const ridge_report *simulated = answered("%s", simulated_flags);
    for (size_t key = 0; key < COUNT_OF(KEYS); key++) {
        assert_near(number_at(simulated, KEYS[key]), number_at(closed, KEYS[key]), tolerance);
    }
}

static void means_agree_with_the_closed_form(void **state)
{
    (void)state;
    static const char *const CASES[] = {
        "--gpus 1 --rate 0.05",
        "--gpus 1 --rate 1",
        "--gpus 1 --rate 3",
        "--gpus 1 --rate 5",
        "--gpus 1 --rate 3 --engine sglang",
        "--gpus 1 --rate 3 --engine trtllm",
        "--gpus 1 --rate 3 --draft-tokens 3",
        "--gpus 1 --rate 6 --prefix-hit-rate 0.5",
        "--gpus 8 --tp 1 --pp 1 --rate 32",
        "--gpus 4 --tp 1 --pp 2 --rate 12",
        "--gpus 4 --tp 1 --pp 1 --prefill-gpus 2 --prefill-tp 1 --rate 10",
    };
    static const char COMMON[] =
        "serve --model llama-3.1-8b --accelerator a100 --input-tokens 1166 --output-tokens 213";
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *flags = arena_printf(test_arena(), "%s %s", COMMON, CASES[i]);
        assert_agreement(arena_printf(test_arena(), "%s --simulate off", flags), flags, 0.05);
    }
}

/* At 60% of capacity, where prompts take most of the time and come in runs. */
static void long_prompts_agree_with_the_closed_form(void **state)
{
    (void)state;
    static const char *const CASES[] = {"--output-tokens 50", "--output-tokens 200",
                                        "--output-tokens 100 --engine sglang"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *flags =
            arena_printf(test_arena(), "%s --input-tokens 8000 %s", ONE_A100, CASES[i]);
        const double capacity =
            number_at(answered("%s --rate 500 --simulate off", flags), "requests_per_s");
        flags =
            arena_printf(test_arena(), "%s --rate %s", flags, number_exact(0.6 * capacity).text);
        assert_agreement(arena_printf(test_arena(), "%s --simulate off", flags), flags, 0.05);
    }
}

/* A step with prompts waits for its launches here, so those that queue share one for nothing. */
static void prompts_that_wait_together_share_a_step(void **state)
{
    (void)state;
    static const char JOB[] = "serve --model qwen3-30b-a3b --accelerator h200 --gpus 1 "
                              "--engine sglang --input-tokens 1166 --output-tokens 213";
    const double capacity = number_at(answered("%s --rate 500", JOB), "requests_per_s");
    assert_near(number_at(answered("%s --rate 500 --simulate off", JOB), "requests_per_s"),
                capacity, 0.15);
    assert_string_equal(
        string_at(answered("%s --rate %s", JOB, number_exact(0.85 * capacity).text), "verdict"),
        "ok");
}

static void offline_runs_agree_with_a_simulated_burst(void **state)
{
    (void)state;
    static const char *const CASES[] = {
        "--requests 1000 --input-tokens 2000 --output-tokens 200",
        "--requests 1000 --input-tokens 2000 --output-tokens 200 --engine sglang",
        /* The cache holds all their prompts, but not all their replies. */
        "--requests 250 --input-tokens 1000 --output-tokens 1000 --engine sglang",
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_agreement(arena_printf(test_arena(), "%s %s --offline on", ONE_A100, CASES[i]),
                         arena_printf(test_arena(), "%s %s --rate 1e5", ONE_A100, CASES[i]), 0.15);
    }
}

/* Each of two replicas suffers half the prompts. Each batch of a pipeline suffers them all. */
static void a_prompt_holds_up_a_whole_pipeline(void **state)
{
    (void)state;
    static const char FLAGS[] = "serve --model llama-3.1-8b --accelerator a100 --gpus 2 --tp 1 "
                                "--rate 2 --input-tokens 4000 --pp %d --simulate %s";
    static const char *const MODES[] = {"on", "off"};
    for (size_t i = 0; i < COUNT_OF(MODES); i++) {
        assert_true(number_at(answered(FLAGS, 2, MODES[i]), "tpot_ms") >
                    1.4 * number_at(answered(FLAGS, 1, MODES[i]), "tpot_ms"));
    }
}

static void an_overloaded_run_finishes_at_the_closed_forms_capacity(void **state)
{
    (void)state;
    const ridge_report *simulated = answered("%s --rate 500", ONE_A100);
    const ridge_report *closed = answered("%s --rate 500 --simulate off", ONE_A100);
    assert_string_equal(string_at(simulated, "verdict"), "overloaded");
    assert_near(number_at(simulated, "requests_per_s"), number_at(closed, "requests_per_s"), 0.05);
}

/* Pollaczek and Khinchine: the mean wait is rho S / (2 (1 - rho)). */
static void one_sequence_at_a_time_is_an_md1_queue(void **state)
{
    (void)state;
    static const char FLAGS[] = "--max-num-seqs 1 --input-tokens 100 --output-tokens 20";
    const ridge_report *alone = answered("%s %s --rate 1 --requests 1", ONE_A100, FLAGS);
    const double service_ms = number_at(alone, "simulated_s") / MILLI;
    for (int percent = 20; percent <= 80; percent += 30) {
        const double busy = percent / 100.0;
        const double wait_ms = busy * service_ms / (2 * (1 - busy));
        const ridge_report *report = answered("%s %s --requests 100000 --rate %s", ONE_A100, FLAGS,
                                              number_exact(busy / service_ms / MILLI).text);
        assert_near(number_at(report, "queue_ms"), wait_ms, 0.05);
        assert_near(number_at(report, "ttft_ms") - number_at(alone, "ttft_ms"), wait_ms, 0.05);
        assert_near(number_at(report, "running_sequences"), busy, 0.01);
    }
}

static struct replica replica_for(const char *model_flags, struct engine_settings settings,
                                  struct serve_layout layout)
{
    struct model *model = ARENA_NEW(test_arena(), struct model);
    struct cluster *cluster = ARENA_NEW(test_arena(), struct cluster);
    *model = test_model(model_flags);
    *cluster = test_cluster("--accelerator h100");
    return replica_of(
        serve_setup_new(test_arena(), model, cluster, constants_builtin(test_arena()), settings, 0),
        layout, 1);
}

/* The second model has sliding windows, which fill during the run. */
static void leaps_take_as_long_as_their_steps(void **state)
{
    (void)state;
    enum { INPUT = 50, OUTPUT = 5000 };
    static const char *const MODELS[] = {"--model llama-3.1-8b", "--model gpt-oss-20b"};
    for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
        const struct deployment deployment = {
            {replica_for(MODELS[i], engine_settings_open(), (struct serve_layout){1, 1, 1, 1}), 1}};
        const struct load load = {LOAD_RATE, 1, 1, INPUT, OUTPUT, INPUT + OUTPUT};
        const struct simulation run =
            simulate(test_arena(), &deployment, &load, &(struct traffic){0}, &NO_TARGETS);
        double stepped_s = 0;
        for (int token = 1; token < OUTPUT; token++) {
            const struct step_time step =
                step_time_of(&deployment.decode.replica, (struct step_work){1, INPUT + token});
            stepped_s += step_total_s(&step);
        }
        assert_near(run.state.tpot_s * (OUTPUT - 1), stepped_s, 1e-4);
        assert_near(run.ledger.steps, OUTPUT, 0);
    }
}

/* With a cache of a few requests, so that it runs out. */
static struct deployment random_deployment(struct random *random, double longest_tokens)
{
    struct engine_settings settings = engine_settings_open();
    const bool has_experts = random_below(random, 3) == 0;
    const int ranks = has_experts ? 1 + random_below(random, 2) : 1;
    settings.engine = random_below(random, 3);
    settings.max_batch_tokens = 128 << (unsigned)random_below(random, 6);
    settings.max_sequences = 1 << (unsigned)random_below(random, 8);
    settings.draft_tokens = 3 * random_below(random, 2);
    settings.acceptance_rate = 0.6;
    struct replica replica =
        replica_for(has_experts ? "--model gpt-oss-20b" : "--model llama-3.1-8b", settings,
                    (struct serve_layout){1, 1 + random_below(random, 2), ranks, ranks});
    replica.memory.blocks =
        memory_sequence_blocks(&replica.memory, longest_tokens) * (1 + random_below(random, 4));
    struct deployment deployment = {{replica, 1 + random_below(random, 3)}};
    if (random_below(random, 3) == 0) {
        deployment.prefill = (struct pool){replica, 1 + random_below(random, 2)};
    }
    return deployment;
}

static void tokens_and_blocks_are_conserved(void **state)
{
    (void)state;
    enum { TRIALS = 80, REQUESTS = 500, LONGEST = 3000 };
    struct random random = {7};
    double preemptions = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const struct deployment deployment = random_deployment(&random, LONGEST);
        const struct load load = {LOAD_RATE, 1 + random_below(&random, 200), REQUESTS, 400, 300,
                                  LONGEST,   0.4 * random_below(&random, 2)};
        const struct traffic traffic = {.input_spread = 1,
                                        .output_spread = 2,
                                        .routing = random_below(&random, 3),
                                        .seed = (uint64_t)trial};
        const struct simulation run =
            simulate(test_arena(), &deployment, &load, &traffic, &NO_TARGETS);
        const struct sim_ledger *ledger = &run.ledger;
        assert_near(run.tally->ttft.count, REQUESTS, 0);
        assert_near(ledger->stepped_output_tokens, run.tally->output_tokens, 1e-9);
        assert_near(ledger->stepped_prompt_tokens + ledger->cached_tokens,
                    run.tally->input_tokens + ledger->recomputed_tokens, 0);
        assert_true(ledger->unreturned_blocks == 0);
        assert_true(ledger->peak_cache_use > 0 && ledger->peak_cache_use <= 1);
        assert_true(ledger->preemptions == 0 ||
                    !deployment.decode.replica.setup->software.reserves_output);
        preemptions += ledger->preemptions;
    }
    assert_true(preemptions > TRIALS);
}

static void percentiles_are_within_a_bucket(void **state)
{
    (void)state;
    enum { COUNT = 1000 };
    struct sim_tally *tally = ARENA_NEW(test_arena(), struct sim_tally);
    const struct latency_targets targets = {0.2505, NAN, 95};
    for (int i = COUNT; i > 0; i--) {
        tally_add(tally, &(struct served_request){.ttft_s = i * MILLI, .output_tokens = 1},
                  &targets);
    }
    for (int percentile = 1; percentile <= 100; percentile++) {
        assert_near(histogram_percentile_s(&tally->ttft, percentile), percentile / 100.0, 0.005);
    }
    assert_near(tally->within_targets, 250, 0);
    assert_true(isnan(histogram_mean_s(&tally->tpot)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_agree_with_the_closed_form),
        cmocka_unit_test(long_prompts_agree_with_the_closed_form),
        cmocka_unit_test(prompts_that_wait_together_share_a_step),
        cmocka_unit_test(offline_runs_agree_with_a_simulated_burst),
        cmocka_unit_test(a_prompt_holds_up_a_whole_pipeline),
        cmocka_unit_test(an_overloaded_run_finishes_at_the_closed_forms_capacity),
        cmocka_unit_test(one_sequence_at_a_time_is_an_md1_queue),
        cmocka_unit_test(leaps_take_as_long_as_their_steps),
        cmocka_unit_test(tokens_and_blocks_are_conserved),
        cmocka_unit_test(percentiles_are_within_a_bucket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
