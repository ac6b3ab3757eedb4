#include "support/support.h"

#include "base/buffer.h"
#include "base/number.h"
#include "commands/validation/table.h"

#include <string.h>

static const char HEADER[] = "source,op,accelerator,gpus,bytes,measured:time_us\n";

/* A row that Ridge overestimates by exactly `error`. */
static void add_row(struct buffer *table, const char *source, int gpus, double error)
{
    const double time_us = number_at(
        answered("collective --op all-reduce --accelerator h100 --gpus %d --bytes 1G", gpus),
        "time_us");
    buffer_printf(table, "%s,all-reduce,h100,%d,1G,%s\n", source, gpus,
                  number_exact(time_us / (1 + error)).text);
}

static struct buffer two_sources(void)
{
    struct buffer table = {.arena = test_arena()};
    buffer_add(&table, HEADER);
    add_row(&table, "a", 2, 0.1);
    add_row(&table, "a", 4, -0.2);
    add_row(&table, "a", 8, 0.9);
    add_row(&table, "b", 16, -0.1);
    give_file("t.csv", buffer_text(&table));
    return table;
}

static void the_score_is_the_mean_of_each_sources_median(void **state)
{
    (void)state;
    two_sources();
    ridge_report *report = answered("validate t.csv");
    assert_near(number_at(report, "tables.0.scores.time_us"), 0.15, 1e-9);
    assert_near(number_at(report, "tables.0.figures.time_us.sources.0.bias"), 0.1, 1e-9);
    assert_near(number_at(report, "tables.0.figures.time_us.worst.0.line"), 4, 0);
    assert_contains(string_at(report, "tables.0.figures.time_us.worst.0.call"), "--gpus 8");
    assert_contains(ridge_report_write(report, "svg"), "Predicted against measured");
    assert_contains(ridge_report_write(report, "csv"), "t.csv,5,b,time_us");
}

static void a_refused_row_is_wholly_wrong(void **state)
{
    (void)state;
    struct buffer table = two_sources();
    buffer_add(&table, "c,all-reduce,no-such-part,8,1G,10\n");
    give_file("t.csv", buffer_text(&table));
    const ridge_report *report = answered("validate t.csv");
    assert_near(number_at(report, "tables.0.scores.time_us"), (0.2 + 0.1 + 1) / 3, 1e-9);
    assert_near(number_at(report, "tables.0.scores.unanswered"), 0.2, 1e-9);
    assert_contains(string_at(report, "tables.0.refusals.0"), "t.csv:6: --accelerator");
}

static void limits_decide_the_exit_code(void **state)
{
    (void)state;
    two_sources();
    assert_int_equal(ask("validate t.csv --limit time_us=15.1,unanswered=0").status, RIDGE_OK);
    assert_int_equal(ask("validate t.csv --limit time_us=14.9%%").status, RIDGE_NO);
    assert_int_equal(ask("validate t.csv --limit choice=50").status, RIDGE_NO);
    assert_refused("KEY=PERCENT", "validate t.csv --limit time_us");
}

static void verdicts_and_the_choice_of_layout_are_scored(void **state)
{
    (void)state;
    /* All four do the same arithmetic but the last, which recomputes nothing and is the fastest. */
    give_file("t.csv", "model,gpus,global-batch,seq-len,tp,pp,cp,zero,micro-batch,recompute,"
                       "measured:tokens_per_s_per_gpu,measured:fits\n"
                       "llama-3.1-8b,8,64,2048,8,1,1,1,1,full,100,true\n"
                       "llama-3.1-8b,8,64,2048,4,1,1,1,1,full,50,true\n"
                       "llama-3.1-8b,8,64,2048,2,1,1,1,1,full,50,FALSE\n"
                       "llama-3.1-8b,8,64,2048,2,1,1,1,1,none,80,true\n"
                       "llama-3.1-405b,8,64,2048,8,1,1,1,1,none,,false\n");
    const ridge_report *report = answered("validate t.csv --accelerator h200");
    assert_near(number_at(report, "tables.0.scores.choice"), 0.2, 1e-9);
    assert_near(number_at(report, "tables.0.scores.fits"), (0 + 0.5) / 2, 1e-9);
}

static void repeats_of_a_run_are_one_layout_at_their_median(void **state)
{
    (void)state;
    const char *three = "model,gpus,global-batch,seq-len,tp,pp,cp,zero,micro-batch,recompute,"
                        "measured:tokens_per_s_per_gpu\n"
                        "llama-3.1-8b,8,64,2048,2,1,1,1,1,none,200\n"
                        "llama-3.1-8b,8,64,2048,8,1,1,1,1,full,100\n"
                        "llama-3.1-8b,8,64,2048,2,1,1,1,1,none,10\n"
                        "llama-3.1-8b,8,64,2048,4,1,1,1,1,full,50\n"
                        "llama-3.1-8b,8,64,2048,2,1,1,1,1,none,70\n";
    give_file("t.csv", three);
    assert_int_equal(ask("validate t.csv --accelerator h200 --limit choice=100").status, RIDGE_NO);
    give_file("t.csv",
              arena_printf(test_arena(), "%sllama-3.1-8b,8,64,2048,2,1,1,1,1,full,50\n", three));
    assert_near(number_at(answered("validate t.csv --accelerator h200"), "tables.0.scores.choice"),
                0.3, 1e-9);
}

static void the_share_outside_the_range_counts_refused_rows(void **state)
{
    (void)state;
    struct buffer table = {.arena = test_arena()};
    buffer_add(&table, HEADER);
    add_row(&table, "a", 2, 0);
    add_row(&table, "a", 4, 9);
    add_row(&table, "b", 8, 0);
    buffer_add(&table, "c,all-reduce,no-such-part,8,1G,10\n");
    give_file("t.csv", buffer_text(&table));
    ridge_report *report = answered("validate t.csv");
    assert_near(number_at(report, "tables.0.scores.time_us_outside"), (0.5 + 0 + 1) / 3, 1e-9);
    assert_contains(ridge_report_write(report, "text"), "time_us_outside");
    assert_int_equal(ask("validate t.csv --limit time_us_outside=51").status, RIDGE_OK);
    assert_int_equal(ask("validate t.csv --limit time_us_outside=49").status, RIDGE_NO);

    /* A count of parameters has no range, so it has no such score. */
    give_file("t.csv", "model,measured:parameters\nllama-3.1-8b,8e9\n");
    assert_int_equal(ask("validate t.csv --limit parameters_outside=100").status, RIDGE_NO);
}

static void a_spreadsheets_table_scores_like_a_clean_one(void **state)
{
    (void)state;
    give_file("a.csv", "op,accelerator,gpus,bytes,measured:time_us\n"
                       "all-reduce,h100,1024,1048576,1234.5\n");
    give_file("b.csv", "sep=;\r\nMeasured runs; May\r\n\r\n"
                       ";Measured:Time_us;Bytes;--GPUs;NIC_Gbps;Accelerator;OP;Notes\r\n"
                       "0;1.234,5;1.048.576;1.024;n/a;H100;all-reduce;\"two\r\nlines\"\r\n;;;\r\n");
    const ridge_report *report = answered("validate a.csv b.csv");
    assert_near(number_at(report, "tables.1.scores.time_us"),
                number_at(report, "tables.0.scores.time_us"), 0);
}

static void configs_are_found_by_their_hub_name(void **state)
{
    (void)state;
    give_file("configs/acme--tiny.json",
              "{\"model_type\": \"llama\", \"num_hidden_layers\": 1, \"hidden_size\": 64,"
              " \"num_attention_heads\": 1, \"intermediate_size\": 128, \"vocab_size\": 100}");
    give_file("t.csv", "model,measured:parameters\nacme/tiny,53952\n");
    assert_true(
        number_at(answered("validate t.csv --models configs"), "tables.0.scores.parameters") == 0);
    assert_refused("--models", "validate t.csv --models nowhere");
}

static void assert_table_refused(const char *expected, const char *table)
{
    give_file("t.csv", table);
    assert_refused(expected, "validate t.csv");
}

static void bad_tables_are_refused_by_line(void **state)
{
    (void)state;
    assert_refused("name a CSV table", "validate");
    assert_table_refused("measured:KEY", "op,gpus\nall-reduce,8\n");
    assert_refused("absent.yaml", "validate t.csv --cluster absent.yaml");
    assert_refused("--accelerator: unknown", "validate t.csv --accelerator h1000");
    assert_refused("--model: ", "validate t.csv --model lama");
    assert_table_refused("no row", HEADER);
    assert_table_refused("did you mean --gpus", "op,gpsu,measured:time_us\nall-reduce,8,1\n");
    assert_table_refused("t.csv:2: --gpus", "op,gpus,measured:time_us\nall-reduce,0,1\n");
    assert_table_refused("t.csv:2: measured:time_us", "op,gpus,measured:time_us\nreduce,8,0\n");
    assert_table_refused("true or false", "global-batch,measured:fits\n8,perhaps\n");
    assert_table_refused("has no name", "op,,measured:time_us\nall-reduce,8,1\n");
    assert_table_refused("t.csv:3: 'Total'", "source,op,measured:time_us\na,reduce,1\nTotal,,1\n");
    assert_table_refused("two columns", "op,--op,measured:time_us\nreduce,reduce,1\n");
    struct buffer table = {.arena = test_arena()};
    buffer_add(&table, "op,measured:time_us\n");
    buffer_repeat(&table, "reduce,1\n", MAX_MEASURED_RUNS + 1);
    assert_table_refused("no more than 50,000 rows", buffer_text(&table));
}

static void no_column_can_write_a_file_or_run_a_program(void **state)
{
    (void)state;
    static const char *const DECIDING_COLUMNS[][2] = {{"collective", "op"},
                                                      {"train", "global-batch"},
                                                      {"serve", "engine"},
                                                      {"model", "model"},
                                                      {"kernel", "kind"}};
    assert_table_refused("column 'output'", "op,output,measured:time_us\nreduce,x,1\n");
    for (size_t i = 0; i < COUNT_OF(DECIDING_COLUMNS); i++) {
        struct error error;
        const struct command *command = command_find(DECIDING_COLUMNS[i][0], &error);
        assert_non_null(command);
        for (const struct option_group *const *group = command->groups; *group; group++) {
            for (const struct option *option = (*group)->options; option->name; option++) {
                if (option->needs_host) {
                    assert_table_refused("may not write files or run programs",
                                         arena_printf(test_arena(), "%s,%s,measured:x\n,x,1\n",
                                                      DECIDING_COLUMNS[i][1], option->name));
                }
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_score_is_the_mean_of_each_sources_median),
        cmocka_unit_test(a_refused_row_is_wholly_wrong),
        cmocka_unit_test(limits_decide_the_exit_code),
        cmocka_unit_test(verdicts_and_the_choice_of_layout_are_scored),
        cmocka_unit_test(repeats_of_a_run_are_one_layout_at_their_median),
        cmocka_unit_test(the_share_outside_the_range_counts_refused_rows),
        cmocka_unit_test(a_spreadsheets_table_scores_like_a_clean_one),
        cmocka_unit_test(configs_are_found_by_their_hub_name),
        cmocka_unit_test(bad_tables_are_refused_by_line),
        cmocka_unit_test(no_column_can_write_a_file_or_run_a_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
