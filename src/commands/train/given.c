/* What an answer was given, with each default marked. */
#include "commands/train/answer.h"

#include "base/number.h"
#include "commands/cluster_options.h"
#include "commands/price_options.h"
#include "commands/train_options.h"

/* The text, with a star if the user left the option to its default. */
static const char *marked(const struct run *run, const char *option, const char *text)
{
    return arena_printf(run->arena, "%s%s", text, run_given(run, option) ? "" : "*");
}

static void report_tuning(struct run *run, struct item *parent, struct item *settings,
                          const struct job *job)
{
    const struct recipe *recipe = &job->recipe;
    report_text(settings, "method", NULL, METHOD_NAMES[recipe->method]);
    if (recipe->method != METHOD_FULL) {
        report_integer(settings, "lora-rank", NULL, recipe->lora_rank);
    }
    report_text(settings, "optimizer", NULL, OPTIMIZER_NAMES[recipe->optimizer]);
    report_text(settings, "offload", NULL, OFFLOAD_NAMES[recipe->offload]);
    const char *trained =
        recipe->method == METHOD_FULL
            ? "weights"
            : arena_printf(run->arena, "%s weights of rank %s",
                           recipe->method == METHOD_LORA ? "LoRA" : "QLoRA",
                           marked(run, "lora-rank", number_exact(recipe->lora_rank).text));
    report_text(parent, NULL, "Trained",
                arena_printf(run->arena, "%s %s, with %s, offload %s",
                             number_count(job_trained_parameters(job)).text, trained,
                             marked(run, "optimizer", OPTIMIZER_NAMES[recipe->optimizer]),
                             marked(run, "offload", OFFLOAD_NAMES[recipe->offload])));
}

static void report_job(struct run *run, struct item *parent, const struct job *job)
{
    const struct software *software = &job->software;
    const char *grad_dtype =
        GRAD_DTYPE_NAMES[software->reduce_bytes > ACTIVATION_BYTES ? GRAD_FP32 : GRAD_BF16];
    if (software->may_sum_narrow && software->reduce_bytes > ACTIVATION_BYTES) {
        grad_dtype = software->works_in_buckets ? "bf16, or fp32 in a pipeline"
                                                : "fp32, or bf16 under ZeRO-3";
    }
    report_remark(report_text(parent, "model", "Model", job->model->name), "%s parameters",
                  number_count(model_parameters(job->model)).text);
    report_count(parent, "parameters", NULL, model_parameters(job->model));
    report_count(parent, "trained_parameters", NULL, job_trained_parameters(job));
    struct item *settings = report_object(parent, "settings", NULL);
    report_integer(settings, "seq-len", NULL, job->recipe.seq_len);
    report_integer(settings, "global-batch", NULL, job->recipe.global_batch);
    report_text(settings, "framework", NULL, FRAMEWORK_NAMES[software->framework]);
    report_integer(settings, "software-year", NULL, software->year);
    report_text(settings, "precision", NULL, DTYPE_NAMES[software->precision]);
    report_text(settings, "attention", NULL, ATTENTION_NAMES[software->attention]);
    report_text(settings, "compile", NULL, software->compile ? "on" : "off");
    report_text(settings, "overlap", NULL, OVERLAP_NAMES[software->overlap]);
    const char *schedule = PIPELINE_SCHEDULE_NAMES[software->pipeline_schedule];
    report_text(settings, "pipeline-schedule", NULL, schedule);
    report_text(
        parent, NULL, "Batch",
        arena_printf(run->arena, "%s sequences of %s tokens, %s tokens a step",
                     marked(run, "global-batch", number_short(job->recipe.global_batch).text),
                     marked(run, "seq-len", number_short(job->recipe.seq_len).text),
                     number_count(job_tokens_per_step(job)).text));
    report_text(
        parent, NULL, "Software",
        arena_printf(run->arena,
                     "%s of %s, %s, %s attention, compile %s, overlap %s, gradients reduced in %s",
                     marked(run, "framework", FRAMEWORK_NAMES[software->framework]),
                     marked(run, "software-year", number_exact(software->year).text),
                     marked(run, "precision", DTYPE_NAMES[software->precision]),
                     marked(run, "attention", ATTENTION_NAMES[software->attention]),
                     marked(run, "compile", software->compile ? "on" : "off"),
                     marked(run, "overlap", OVERLAP_NAMES[software->overlap]),
                     marked(run, "grad-dtype", grad_dtype)));
    if (software->pipeline_schedule != SCHEDULE_1F1B) {
        report_text(parent, NULL, "Pipeline", marked(run, "pipeline-schedule", schedule));
    }
    report_tuning(run, parent, settings, job);
}

static void report_conditions(struct run *run, struct item *given, const struct train_spec *spec,
                              const struct outcome *outcome)
{
    const struct run_conditions *conditions = &spec->conditions;
    const char *source = outcome->run.saving.source_name;
    report_text(
        given, NULL, "Storage",
        arena_printf(
            run->arena, "%s, %s; %s checkpoints; %s bytes of data a token",
            marked(run, "storage", STORAGE_NAMES[conditions->storage.kind]),
            source ? arena_printf(run->arena, "at the rates of %s*", source)
                   : arena_printf(run->arena, "at %s GB/s",
                                  number_short(conditions->storage.stated_bytes_per_s / GIGA).text),
            marked(run, "checkpoint-mode", outcome->run.is_asynchronous ? "async" : "sync"),
            marked(run, "input-bytes-per-token",
                   number_short(conditions->input_bytes_per_token).text)));
    report_text(
        given, NULL, "Failures",
        arena_printf(
            run->arena, "one in %s GPU-hours; %s to restart; %s to repair a node",
            marked(run, "gpu-mttf-hours",
                   number_short(1 / conditions->gpu_failures_per_s / SECONDS_PER_HOUR).text),
            marked(run, "restart-minutes", number_duration(conditions->restart_s).text),
            marked(run, "repair-hours", number_duration(conditions->repair_s).text)));
}

void report_given(struct run *run, const struct train_spec *spec, const struct outcome *outcome,
                  bool shows_hardware)
{
    struct item *given = report_section(report_root(run->report), "Given (* marks a default)");
    report_job(run, given, outcome->plan.job);
    note_odd_batch(run, &outcome->plan.job->recipe);
    if (shows_hardware) {
        hardware_report(run, given, outcome->cluster, outcome->gpus);
    }
    if (!isnan(spec->conditions.tokens) || outcome->run.limit != LIMIT_NONE) {
        report_conditions(run, given, spec, outcome);
    }
    if (!isnan(spec->conditions.tokens) && shows_hardware) {
        tariff_report(run, given, &outcome->tariff);
    }
}
