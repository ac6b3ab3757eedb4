/* --pipeline-schedule, against the table that DualPipe's authors publish. */
#include "support/support.h"

#include "train/pipeline.h"

#define JOB "train --model llama-3.1-70b --accelerator h100 --gpus 64 --global-batch 256 "
#define LAYOUT                                                                                     \
    "--tp 4 --pp 8 --cp 1 --micro-batch 1 --zero 1 --recompute none --sequence-parallel on "
#define DEEPSEEK                                                                                   \
    "train --model deepseek-v3 --accelerator h800-sxm --gpus 2048 --framework generic "            \
    "--software-year 2024 --precision fp8 --seq-len 4096 --global-batch 15360 --tp 1 --pp 16 "     \
    "--cp 1 --ep 64 --vpp 1 --zero 1 --recompute selective "

static void bubbles_and_activations_follow_the_published_table(void **state)
{
    (void)state;
    /* F = 3, B = 7 and W = 2 on 8 stages: the bubble of 1F1B is 70. */
    const struct stage_passes passes = {3, 7, 2};
    assert_near(70 * bubble_share(SCHEDULE_1F1B, passes, 8, 1, 32), 70, 1e-12);
    assert_near(70 * bubble_share(SCHEDULE_ZERO_BUBBLE, passes, 8, 1, 32), 7 * (10 - 4), 1e-12);
    assert_near(70 * bubble_share(SCHEDULE_DUALPIPE, passes, 8, 1, 32), 3 * (10 + 7 - 6), 1e-12);
    /* Where B alone waits 2 more for traffic than it does beside F. */
    const struct stage_passes paired = {3, 7, 2, 4};
    assert_near(70 * bubble_share(SCHEDULE_DUALPIPE, paired, 8, 1, 32), 3 * (10 + 9 - 6), 1e-12);
    /* A lone micro-batch waits for all but the other stages' weight gradients. */
    assert_near(70 * bubble_share(SCHEDULE_ZERO_BUBBLE, passes, 8, 1, 1), 7 * (10 - 2), 1e-12);
    /* DualPipeV cuts the same 8 stages' schedule in half: 4 ranks, whose 1F1B bubble is 30. */
    const struct stage_passes doubled = {6, 14, 4};
    assert_near(30 * bubble_share(SCHEDULE_DUALPIPE, doubled, 4, 2, 32), 33, 1e-12);

    assert_near(stage_in_flight(SCHEDULE_1F1B, 7, 8, 1, 32), 1, 0);
    assert_near(stage_in_flight(SCHEDULE_ZERO_BUBBLE, 7, 8, 1, 32), 8, 0);
    assert_near(2 * stage_in_flight(SCHEDULE_DUALPIPE, 0, 8, 1, 32), 8 + 1, 0);
    assert_near(2 * stage_in_flight(SCHEDULE_DUALPIPE, 0, 4, 2, 32), 8 + 1, 0);
}

static double ratio(const ridge_report *a, const ridge_report *b, const char *path)
{
    return number_at(a, path) / number_at(b, path);
}

static void dualpipe_holds_the_model_twice_unless_it_is_cut_in_half(void **state)
{
    (void)state;
    const char *const generic = JOB LAYOUT "--framework generic";
    const ridge_report *plain = answered("%s --vpp 1", generic);
    const ridge_report *split = answered("%s --vpp 1 --pipeline-schedule zero-bubble", generic);
    const ridge_report *dual = answered("%s --vpp 1 --pipeline-schedule dualpipe", generic);
    const ridge_report *half = answered("%s --vpp 2 --pipeline-schedule dualpipe", generic);
    assert_near(ratio(dual, plain, "memory_breakdown.weights_gib"), 2, 0.01);
    assert_near(ratio(dual, plain, "memory_breakdown.optimizer_gib"), 1, 0.01);
    assert_near(ratio(half, plain, "memory_breakdown.weights_gib"), 1, 0.15);
    assert_true(ratio(split, plain, "time_breakdown.pipeline_bubble_s") < 0.7);
    assert_true(ratio(dual, split, "time_breakdown.pipeline_bubble_s") < 1);
}

static void dualpipe_hides_expert_traffic_but_for_pp_micro_batches(void **state)
{
    (void)state;
    const ridge_report *dual = answered(DEEPSEEK "--pipeline-schedule dualpipe");
    const double exposed = ratio(dual, answered(DEEPSEEK), "time_breakdown.expert_parallel_s");
    assert_true(exposed > 16.0 / 120 && exposed < 0.3);
    assert_string_equal(string_at(dual, "verdict"), "ok");
}

static void the_search_and_the_command_keep_to_the_frameworks_schedule(void **state)
{
    (void)state;
    const ridge_report *report =
        answered(JOB "--framework torchtitan --pipeline-schedule dualpipe");
    assert_near(number_at(report, "layout.vpp"), 2, 0);
    assert_contains(string_at(report, "launch.command"), "pipeline_parallel_schedule DualPipeV");
    report = answered(JOB "--framework torchtitan --pipeline-schedule zero-bubble --pp 4");
    assert_true(number_at(report, "layout.vpp") >= 2);
    assert_contains(string_at(report, "launch.command"), "InterleavedZeroBubble");
    report = answered(JOB "--framework deepspeed --pipeline-schedule zero-bubble --pp 4");
    assert_contains(string_at(report, "launch.command"), "--enable-zbh1-pipeline");
    /* The bound on a branch must not rule out a lone replica for too few micro-batches. */
    report = answered(JOB "--framework generic --pipeline-schedule dualpipe --pp 8");
    assert_true(
        number_at(report, "step_time_s") <=
        number_at(answered(JOB "--framework generic --pipeline-schedule dualpipe --pp 8 --tp 8"),
                  "step_time_s"));
}

static void a_schedule_that_cannot_run_is_refused(void **state)
{
    (void)state;
    assert_refused("--pipeline-schedule: Megatron has only 1f1b",
                   JOB "--pipeline-schedule zero-bubble");
    assert_refused("DeepSpeed has no dualpipe",
                   JOB "--framework deepspeed --pipeline-schedule dualpipe");
    assert_refused("an even --pp", JOB "--framework generic --pipeline-schedule dualpipe --pp 1");
    assert_refused(
        "2 x pp micro-batches", JOB
        "--framework generic --pipeline-schedule dualpipe --pp 8 --tp 1 --cp 1 --micro-batch 4");
    assert_refused("what dualpipe needs", "train --model llama-3.1-8b --accelerator h100 --gpus 1 "
                                          "--framework generic --pipeline-schedule dualpipe");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bubbles_and_activations_follow_the_published_table),
        cmocka_unit_test(dualpipe_holds_the_model_twice_unless_it_is_cut_in_half),
        cmocka_unit_test(dualpipe_hides_expert_traffic_but_for_pp_micro_batches),
        cmocka_unit_test(the_search_and_the_command_keep_to_the_frameworks_schedule),
        cmocka_unit_test(a_schedule_that_cannot_run_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
