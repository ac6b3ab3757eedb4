/* Job files for training. */
#include "base/number.h"
#include "base/text.h"
#include "commands/emit/flags.h"
#include "commands/emit/program.h"
#include "plan/train_plan.h"
#include "train/run.h"

#define NVIDIA_IMAGE "nvcr.io/nvidia/pytorch:26.06-py3"
#define AMD_IMAGE "rocm/pytorch:latest"

enum { FEWEST_RESTARTS = 10 };

static bool has_usual_gpus(const struct emit_target *target)
{
    return emit_is_from(target, VENDOR_NVIDIA) || emit_is_from(target, VENDOR_AMD);
}

static const char *size_text(struct arena *arena, const struct emit_target *target)
{
    return target->cluster
               ? arena_printf(arena, "%d x %s", target->gpus, target->cluster->accelerator.id)
               : arena_printf(arena, "%d GPU%s", target->gpus, plural(target->gpus));
}

/* Whether the job may well be stopped and started again. A TrainJob's limit is on all starts. */
static bool meets_time_limit(const struct job_site *site, double duration_s)
{
    const double margin = 2;
    return site->kind != JOB_TRAINJOB && margin * duration_s > site->time_limit_s;
}

/* The end of each allotment loses work as a failure does, so checkpoints must come more often. */
static struct run_estimate estimate_within_limit(const struct emit_target *target, double limit_s)
{
    struct run_conditions conditions = *target->conditions;
    conditions.gpu_failures_per_s += 1 / (limit_s * target->gpus);
    return run_estimate_of(target->plan->job, plan_step(target->plan), &conditions);
}

/* None if a new start would only repeat the last one; else twice the interruptions to expect. */
static int plan_restarts(struct run *run, const struct run_estimate *estimate, double duration_s,
                         struct job_site *site)
{
    const double most = 1e6;
    const struct interruptions *interruptions = &estimate->interruptions;
    const double first_save_s = interruptions->restart_s + estimate->interval_s + estimate->save_s;
    if (meets_time_limit(site, duration_s) && first_save_s > site->time_limit_s) {
        emit_remark(run, site,
                    "A start and a checkpoint take %s, more than --time-limit-hours, so a restart "
                    "would only repeat the same steps.",
                    number_duration(first_save_s).text);
        return 0;
    }
    if (site->kind == JOB_SLURM && isnan(site->time_limit_s) && duration_s > SECONDS_PER_DAY) {
        emit_remark(run, site,
                    "If your partition limits a job's time, give --time-limit-hours: checkpoints "
                    "and restarts depend on it.");
    }
    return (int)min_of(FEWEST_RESTARTS + 2 * duration_s / estimate->goodput / interruptions->mttf_s,
                       most);
}

static void use_own_script(struct run *run, const char *script, struct job_site *site,
                           struct training_job *job)
{
    if (!script) {
        emit_remark(run, site, "It runs train.py; name your own script with --script.");
        script = "train.py";
    }
    *LIST_PUSH(run->arena, &job->program.words) =
        script[0] == '-' ? arena_printf(run->arena, "./%s", script) : script;
    emit_remark(run, site, "The script should save to $CHECKPOINT_DIR, and resume from there.");
    *LIST_PUSH(run->arena, &job->program.environment) =
        arena_printf(run->arena, "CHECKPOINT_DIR=%s", job->save_path);
}

static void remark_on_launch(struct run *run, const struct launch *launch,
                             const struct launch_settings *settings, struct job_site *site)
{
    emit_remark(run, site, "The flags are for %s, which must be in the %s.", launch->tool,
                site->image ? "image (--image), in its working folder if it is not installed"
                            : "working folder or installed");
    for (size_t i = 0; i < launch->caveats.count; i++) {
        emit_remark(run, site, "%s", launch->caveats.items[i]);
    }
    if (!settings->data && !launch->needs_data) {
        emit_remark(run, site, "It trains on synthetic or sample data until you give --dataset.%s",
                    launch->resumes ? " Clear its checkpoints then, or it resumes from them." : "");
    }
    if (isnan(settings->steps)) {
        emit_remark(run, site, "It is a trial of %d steps until you give --steps or --tokens.",
                    TRIAL_STEPS);
    }
}

static void remark_on_plan(struct run *run, const struct emit_target *target,
                           const struct run_estimate *estimate, double save_steps,
                           struct job_site *site)
{
    const struct job *job = target->plan->job;
    const struct step *step = plan_step(target->plan);
    const struct step *roomier = plan_roomier_step(target->plan);
    const double memory_bytes = job->cluster.accelerator.memory_bytes;
    emit_remark(run, site, "Trains %s on %s (%s), at about %s a step. Start it with `%s`.",
                job->model->name, size_text(run->arena, target),
                layout_summary(run->arena, job, &step->layout), number_duration(step->time_s).text,
                emit_start_command(site));
    if (step_is_tight(job, step)) {
        emit_remark(run, site, "Memory is tight, at %s of %s a GPU; try a few steps first.%s%s",
                    number_bytes(step->needed_bytes).text, number_bytes(memory_bytes).text,
                    roomier ? " For more room, plan with " : "",
                    roomier ? layout_flags(run->arena, &roomier->layout) : "");
    }
    emit_remark(run, site,
                "A checkpoint of %s is due every %s step%s (%s). The job is interrupted about "
                "every %s, and %s of its time advances it.",
                number_bytes(estimate->checkpoint_bytes).text, number_fixed(save_steps, 0).text,
                plural(save_steps), number_duration(estimate->interval_s).text,
                number_duration(estimate->interruptions.mttf_s).text,
                number_percent(estimate->goodput).text);
}

static bool use_plan(struct run *run, const struct emit_target *target,
                     struct run_estimate estimate, struct job_site *site, struct training_job *job)
{
    const struct job *planned = target->plan->job;
    const struct step *step = plan_step(target->plan);
    struct launch_settings settings = launch_settings_read(run, planned);
    const double duration_s = launch_steps(&settings) * estimate.step_s;
    if (meets_time_limit(site, duration_s)) {
        estimate = estimate_within_limit(target, site->time_limit_s);
    }
    settings.save_path = job->save_path;
    settings.save_steps = max_of(round(estimate.interval_s / estimate.step_s), 1);
    settings.saves_in_background = estimate.is_asynchronous;
    const struct launch launch = launch_of(run->arena, planned, &step->layout, &settings);
    if (launch.obstacle && !settings.script) {
        return FAIL_OPTION(run->error, "emit", "%s Or give --script, to run your own.",
                           launch.obstacle);
    }
    remark_on_plan(run, target, &estimate, settings.save_steps, site);
    if (launch.obstacle) {
        job->is_jax = planned->software.framework == FRAMEWORK_JAX;
        use_own_script(run, settings.script, site, job);
    } else {
        job->program = launch_as_program(&launch);
        job->is_jax = launch.is_jax;
        remark_on_launch(run, &launch, &settings, site);
    }
    job->volume_bytes = (KEPT_CHECKPOINTS + 1) * estimate.checkpoint_bytes;
    if (launch.resumes || settings.script) {
        job->max_restarts = plan_restarts(run, &estimate, duration_s, site);
    } else {
        job->max_restarts = 0;
        emit_remark(run, site,
                    "TRL's script does not resume from its checkpoints, so a restart would "
                    "overwrite them; give --script one that does.");
    }
    return true;
}

static bool check_training(struct run *run, const struct emit_flags *flags,
                           const struct emit_target *target)
{
    const char *path = flags->save_path;
    const bool is_local = path && !strstr(path, "://");
    const char *const needs_plan[] = {"model-path", "dataset", "steps", "tokens"};
    for (size_t i = 0; i < COUNT_OF(needs_plan); i++) {
        if (!target->plan && run_given(run, needs_plan[i])) {
            return FAIL_OPTION(run->error, needs_plan[i], "has no effect without --model");
        }
    }
    if (flags->kind == JOB_SLURM) {
        return (has_usual_gpus(target) ||
                FAIL_OPTION(run->error, "emit",
                            "the Slurm script asks for GPUs, and %s is not one; give "
                            "jobset",
                            target->cluster->accelerator.id)) &&
               (!flags->image || !is_local ||
                emit_require_none_of(run, "checkpoint-dir", path, ",:", "Pyxis"));
    }
    if (is_local && path[0] != '/') {
        return FAIL_OPTION(run->error, "checkpoint-dir",
                           "the volume is mounted here, so it must start with '/'");
    }
    return true;
}

static void remark_on_nodes(struct run *run, const struct emit_target *target,
                            struct job_site *site)
{
    if (target->gpu_list) {
        emit_remark(run, site, "The scheduler picks the node's GPUs; the best are %s.",
                    target->gpu_list);
    }
    if (site->kind == JOB_TRAINJOB) {
        emit_remark(run, site,
                    "torchrun restarts failed workers; failed pods are the runtime's to "
                    "restart.%s",
                    target->hosts.count > 1
                        ? " Ranks take these nodes in any order; a JobSet keeps "
                          "the order."
                        : "");
    }
    if (target->hosts.count > 0) {
        emit_remark(run, site, "It waits for these very nodes; if one stays down, place it again.");
    }
    if (target->caveat) {
        emit_remark(run, site, "%s", target->caveat);
    }
    emit_site_remarks(run, site, target->gpus > target->gpus_per_node);
}

/* A JobSet makes a Service with its own name, which a Deployment of the same model would take. */
static const char *usual_name(struct arena *arena, const struct emit_flags *flags,
                              const struct train_plan *plan)
{
    if (!plan) {
        return "train";
    }
    return arena_printf(arena, "%s%s", flags->kind == JOB_SLURM ? "" : "train-",
                        plan->job->model->name);
}

static bool emit_training(struct run *run, const struct emit_flags *flags,
                          const struct emit_target *target)
{
    const double usual_volume_bytes = 100 * GIB;
    const struct train_plan *plan = target->plan;
    struct job_site site =
        emit_site_of_target(run, flags, target, usual_name(run->arena, flags, plan),
                            emit_is_from(target, VENDOR_AMD) ? AMD_IMAGE : NVIDIA_IMAGE);
    const char *usual_path = "/checkpoints";
    if (site.kind == JOB_SLURM) {
        usual_path = arena_printf(run->arena, "checkpoints/%s", dns_label(run->arena, site.name));
    }
    struct training_job job = {
        .size = {target->gpus, target->gpus_per_node},
        .max_restarts = FEWEST_RESTARTS,
        .save_path = flags->save_path ? flags->save_path : usual_path,
        .volume_bytes = usual_volume_bytes,
        .runtime = flags->runtime,
    };
    if (plan) {
        const struct run_estimate estimate =
            run_estimate_of(plan->job, plan_step(plan), target->conditions);
        if (!plan_step(plan)->fits || !estimate.is_viable) {
            emit_nothing(run,
                         plan_step(plan)->fits ? "the job cannot run" : "the job does not fit");
            return true;
        }
        if (!use_plan(run, target, estimate, &site, &job)) {
            return false;
        }
    } else {
        emit_remark(run, &site, "Runs a script on %s. Start it with `%s`.",
                    size_text(run->arena, target), emit_start_command(&site));
        use_own_script(run, launch_settings_read(run, NULL).script, &site, &job);
    }
    if (site.kind != JOB_SLURM && !flags->image && (job.is_jax || !has_usual_gpus(target))) {
        site.image = "IMAGE";
        emit_remark(run, &site, "Ridge knows no image for this job; name yours with --image.");
    }
    if (report_is_no(run->report)) {
        emit_remark(run, &site, "This plan misses the deadline or the budget.");
    }
    job.max_restarts = int_or(flags->max_restarts, job.max_restarts);
    remark_on_nodes(run, target, &site);
    report_set_job_file(run->report, site.kind == JOB_SLURM
                                         ? write_slurm_training(run->arena, &site, &job)
                                         : write_kube_training(run->arena, &site, &job));
    return emit_check_volume(run, &site, job.save_path);
}

bool emit_job(struct run *run, const struct emit_target *target)
{
    const struct emit_flags flags = emit_flags_read(run);
    if (flags.kind == UNSET) {
        return true;
    }
    return flags.is_acceptance
               ? emit_acceptance(run, &flags, target)
               : check_training(run, &flags, target) && emit_training(run, &flags, target);
}
