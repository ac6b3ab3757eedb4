#include "commands/train/question.h"

#include "base/number.h"
#include "hardware/reliability.h"

struct run_flags {
    double tokens;
    double deadline_days;
    double budget_usd;
};

struct checkpoint_flags {
    int storage;
    double storage_gbs;
    int mode;
    double interval_minutes;
    double gpu_mttf_hours;
    double restart_minutes;
    double repair_hours;
    double input_bytes_per_token;
};

static const char *const MODE_NAMES[] = {"sync", "async", NULL};

#define RUN(field) offsetof(struct run_flags, field)
#define CHECKPOINT(field) offsetof(struct checkpoint_flags, field)

static const struct option RUN_TABLE[] = {
    {"tokens", OPTION_COUNT, RUN(tokens), "Tokens to train on, such as 1T", .min = 1, .max = 1e18,
     .is_main = true},
    {"deadline-days", OPTION_NUMBER, RUN(deadline_days),
     "Finish within this; without --gpus, find the cheapest cluster that does", .min = 1e-4,
     .max = 1e6},
    {"budget-usd", OPTION_NUMBER, RUN(budget_usd),
     "Spend no more than this; without --gpus, find the fastest cluster within it", .min = 0.01,
     .max = 1e15},
    {0},
};

static const struct option CHECKPOINT_TABLE[] = {
    {"storage", OPTION_CHOICE, CHECKPOINT(storage),
     "Where data and checkpoints are: local drives, a parallel file system or an object store",
     "shared", .choices = STORAGE_NAMES, .otherwise = "; for a rate give --storage-gbs"},
    {"storage-gbs", OPTION_NUMBER, CHECKPOINT(storage_gbs),
     "That storage's rate: for one node, or in all for a shared file system", .min = 1e-3,
     .max = 1e7},
    {"checkpoint-mode", OPTION_CHOICE, CHECKPOINT(mode),
     "Whether training waits for the write, or only for the copy to the host; async unless stated, "
     "where the host has the memory",
     .choices = MODE_NAMES},
    {"checkpoint-minutes", OPTION_NUMBER, CHECKPOINT(interval_minutes),
     "Training between checkpoints; the best interval unless stated", .min = 0.01, .max = 1e6},
    {"gpu-mttf-hours", OPTION_NUMBER, CHECKPOINT(gpu_mttf_hours),
     "GPU-hours between interruptions of any cause; those of Meta's Llama 3 run unless stated",
     .min = 1, .max = 1e9},
    {"restart-minutes", OPTION_NUMBER, CHECKPOINT(restart_minutes),
     "To notice a failure and start again, before loading the checkpoint", "10", .min = 0,
     .max = 1e4},
    {"repair-hours", OPTION_NUMBER, CHECKPOINT(repair_hours),
     "Until a failed node is back among the spares", "24", .min = 0, .max = 1e4},
    {"input-bytes-per-token", OPTION_NUMBER, CHECKPOINT(input_bytes_per_token),
     "Training data read for each token; far more for images or audio", "4", .min = 0, .max = 1e9},
    {0},
};

const struct option_group RUN_OPTIONS = {"The run", RUN_TABLE};
const struct option_group CHECKPOINT_OPTIONS = {"Storage and failures", CHECKPOINT_TABLE};

struct run_conditions run_conditions_read(struct run *run, const struct catalog *catalog,
                                          double tokens)
{
    struct checkpoint_flags flags;
    run_options(run, &CHECKPOINT_OPTIONS, &flags);
    return (struct run_conditions){
        .tokens = tokens,
        .storage = {catalog, (enum storage_kind)flags.storage, flags.storage_gbs * GIGA},
        .mode = flags.mode,
        .interval_s = flags.interval_minutes * SECONDS_PER_MINUTE,
        .gpu_failures_per_s = number_or(1 / (flags.gpu_mttf_hours * SECONDS_PER_HOUR),
                                        gpu_failures_per_s(run->constants)),
        .restart_s = flags.restart_minutes * SECONDS_PER_MINUTE,
        .repair_s = flags.repair_hours * SECONDS_PER_HOUR,
        .input_bytes_per_token = flags.input_bytes_per_token,
    };
}

bool train_question_read(struct run *run, struct train_question *out)
{
    if (!hardware_from_options(run, &out->hardware) ||
        !train_inputs_read(run, &out->hardware.gpus, &out->inputs) ||
        !hardware_require(run, &out->hardware) ||
        !prices_from_options(run, out->hardware.catalog, &out->prices)) {
        return false;
    }
    struct run_flags flags;
    run_options(run, &RUN_OPTIONS, &flags);
    out->conditions = run_conditions_read(run, out->hardware.catalog, flags.tokens);
    out->deadline_s = flags.deadline_days * SECONDS_PER_DAY;
    out->budget_usd = flags.budget_usd;
    if (question_has_target(out) && isnan(flags.tokens)) {
        return FAIL_OPTION(run->error, "tokens",
                           "a deadline or a budget needs the run's length, such as --tokens 1T");
    }
    return true;
}

struct outcome outcome_of(struct run *run, const struct train_question *question,
                          const struct cluster *cluster, int gpus, int wanted_layouts)
{
    struct outcome outcome = {.cluster = cluster,
                              .gpus = gpus,
                              .tariff = tariff_of(run->arena, &question->prices, cluster, gpus)};
    if ((!isnan(question->budget_usd) &&
         !tariff_require_price(run->arena, &outcome.tariff, run->error)) ||
        !train_plan_make(run, &question->inputs, cluster, gpus, wanted_layouts, &outcome.plan)) {
        outcome.refusal = arena_copy(run->arena, run->error->message);
        return outcome;
    }
    outcome.run =
        run_estimate_of(outcome.plan.job, plan_step(&outcome.plan), &question->conditions);
    outcome.gpu_hours = outcome.run.duration_s / SECONDS_PER_HOUR * gpus;
    outcome.usd = bill_of(&outcome.tariff, outcome.gpu_hours).usd;
    outcome.runs = plan_step(&outcome.plan)->fits && outcome.run.is_viable;
    outcome.is_in_time = !(outcome.run.duration_s > question->deadline_s);
    outcome.is_in_budget = !(outcome.usd > question->budget_usd);
    return outcome;
}

struct bottleneck outcome_bottleneck(struct arena *arena, const struct outcome *outcome)
{
    const struct job *job = outcome->plan.job;
    const struct step *step = plan_step(&outcome->plan);
    const struct run_estimate *run = &outcome->run;
    const struct numeral mttf = number_duration(run->interruptions.mttf_s);
    const char *result = run->is_viable ? arena_printf(arena, "only %s of its time advances it",
                                                       number_percent(run->goodput).text)
                                        : "it fails faster than it can checkpoint";
    switch (step->fits ? run->limit : LIMIT_NONE) {
    case LIMIT_HOST_MEMORY:
        return (struct bottleneck){
            "host memory",
            arena_printf(arena,
                         "A checkpoint in the background and any offload need %s on "
                         "each node, which has %s; --checkpoint-mode sync needs less.",
                         number_bytes(run->host_bytes).text,
                         number_bytes(job->cluster.host_memory_bytes).text)};
    case LIMIT_INPUT:
        return (struct bottleneck){
            "data feed",
            arena_printf(arena,
                         "The GPUs could take %s GB/s of data, and wait %s of the time on the %s.",
                         number_short(run->input_bytes_per_s / GIGA).text,
                         number_percent(1 - step->time_s / run->step_s).text, run->input.limit)};
    case LIMIT_CHECKPOINTS:
        return (struct bottleneck){
            "checkpoints",
            arena_printf(
                arena,
                "The job fails every %s, and a checkpoint every %s takes %s through the %s, so %s.",
                mttf.text, number_duration(run->interval_s).text, number_duration(run->save_s).text,
                run->saving.limit, result)};
    case LIMIT_FAILURES:
        return (struct bottleneck){
            "failures",
            arena_printf(arena, "The job fails every %s and takes %s to restart, so %s.", mttf.text,
                         number_duration(run->interruptions.restart_s).text, result)};
    default:
        return step_bottleneck(arena, job, step);
    }
}
