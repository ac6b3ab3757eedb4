#include "commands/serve/question.h"

#include "base/number.h"
#include "commands/model_options.h"
#include "commands/serve/options.h"
#include "serve/choices.h"

enum {
    DEFAULT_INPUT_TOKENS = 1024,
    DEFAULT_OUTPUT_TOKENS = 256,
    DEFAULT_USERS = 16,
    DEFAULT_OFFLINE_REQUESTS = 10000,
};

static bool choose_load_kind(struct run *run, const struct serve_load_flags *flags,
                             struct serve_question *question)
{
    const struct {
        const char *flag;
        bool is_given;
        enum load_kind kind;
        double amount;
    } kinds[] = {
        {"concurrency", flags->concurrency != UNSET, LOAD_CONCURRENCY, flags->concurrency},
        {"batch", flags->batch != UNSET, LOAD_BATCH, flags->batch},
        {"offline", flags->offline == 1, LOAD_OFFLINE,
         number_or(flags->requests, DEFAULT_OFFLINE_REQUESTS)},
        {"rate", !isnan(flags->rate), LOAD_RATE, flags->rate},
    };
    struct load *load = &question->load;
    const char *chosen = NULL;
    *load = (struct load){LOAD_CONCURRENCY, DEFAULT_USERS, .requests = flags->requests};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kinds[i].is_given) {
            continue;
        }
        if (chosen) {
            return FAIL_OPTION(run->error, kinds[i].flag,
                               "this is a second load beside --%s; give only one of them", chosen);
        }
        chosen = kinds[i].flag;
        load->kind = kinds[i].kind;
        load->amount = kinds[i].amount;
    }
    question->has_default_load = !chosen;
    if (load->kind == LOAD_BATCH && !isnan(flags->requests)) {
        return FAIL_OPTION(run->error, "requests",
                           "--batch is one batch; for a longer run give --offline on instead");
    }
    if (load->kind == LOAD_CONCURRENCY && flags->requests < load->amount &&
        !run_given(run, "trace")) {
        report_note(run->report, "The run has only %s requests, so no more users than that.",
                    number_short(flags->requests).text);
        load->amount = flags->requests;
    }
    return true;
}

int serve_longest_allowed_tokens(const struct serve_question *question)
{
    const int positions = question->model.max_positions;
    return int_or(question->engine.max_model_len, positions > 0 ? positions : INT32_MAX);
}

/* A prompt that is already beyond the model's limit is no reason to cut the reply. */
static int default_output_tokens(const struct serve_question *question, int input_tokens)
{
    const int limit = serve_longest_allowed_tokens(question);
    const int room = input_tokens == UNSET ? limit / 2 : limit - input_tokens;
    return room > 0 ? min_int(DEFAULT_OUTPUT_TOKENS, room) : DEFAULT_OUTPUT_TOKENS;
}

static bool choose_lengths(struct run *run, const struct serve_load_flags *flags,
                           struct serve_question *question)
{
    const int stated_limit = question->engine.max_model_len;
    const int positions = question->model.max_positions;
    const int limit = serve_longest_allowed_tokens(question);
    const int output =
        int_or(flags->output_tokens, default_output_tokens(question, flags->input_tokens));
    const int input =
        int_or(flags->input_tokens, max_int(min_int(DEFAULT_INPUT_TOKENS, limit - output), 1));
    if (stated_limit != UNSET && input + output > stated_limit) {
        return FAIL_OPTION(run->error, "max-model-len",
                           "a request has %d tokens in and %d out; give %d or more", input, output,
                           input + output);
    }
    if (positions > 0 && max_int(input + output, stated_limit) > positions) {
        report_note(run->report,
                    "The model's config allows %s tokens, fewer than the %s asked for. An engine "
                    "refuses that unless its positions are scaled.",
                    number_short(positions).text,
                    number_short(max_int(input + output, stated_limit)).text);
    }
    question->load.input_tokens = input;
    question->load.output_tokens = output;
    question->load.longest_tokens = input + output;
    question->load.prefix_hit_rate = flags->prefix_hit_rate;
    return true;
}

/* A percentage, or a fraction where it is below 1. */
static double share_of(double value)
{
    return value < 1 ? value : value / PERCENT;
}

static bool read_targets(struct run *run, struct serve_question *question)
{
    struct serve_target_flags flags;
    run_options(run, &SERVE_TARGET_OPTIONS, &flags);
    question->targets = (struct latency_targets){flags.max_ttft_ms * MILLI,
                                                 flags.max_tpot_ms * MILLI, flags.percentile};
    question->headroom = share_of(flags.headroom);
    question->availability = share_of(flags.availability);
    question->repair_s = flags.repair_hours * SECONDS_PER_HOUR;
    if (question->availability < 0.5) {
        return FAIL_OPTION(run->error, "availability",
                           "give a percentage from 50 to below 100, such as 99.9");
    }
    if (run_given(run, "repair-hours") && isnan(flags.availability)) {
        return FAIL_OPTION(run->error, "repair-hours", "this only counts with --availability");
    }
    return true;
}

static bool read_engine(struct run *run, struct serve_question *question)
{
    struct engine_settings *settings = &question->engine;
    *settings = engine_settings_open();
    run_options(run, &SERVE_ENGINE_OPTIONS, settings);
    if (settings->weights == DTYPE_TF32 || settings->kv_dtype == DTYPE_TF32) {
        return FAIL_OPTION(run->error, settings->weights == DTYPE_TF32 ? "weights" : "kv-dtype",
                           "tf32 is a way to multiply, not to store; give fp32");
    }
    if (!isnan(settings->acceptance_rate)) {
        settings->draft_tokens = int_or(settings->draft_tokens, DEFAULT_DRAFT_TOKENS);
    }
    if (settings->draft_tokens > 0) {
        settings->acceptance_rate = number_or(settings->acceptance_rate, DEFAULT_ACCEPTANCE_RATE);
    }
    if (settings->max_batch_tokens != UNSET &&
        settings->max_sequences > settings->max_batch_tokens) {
        return FAIL_OPTION(run->error, "max-num-batched-tokens",
                           "a step needs a token for each of --max-num-seqs; give %d or more",
                           settings->max_sequences);
    }
    return true;
}

static bool read_start(struct run *run, struct serve_question *question)
{
    const struct model *model = &question->model;
    struct serve_start_flags flags;
    run_options(run, &SERVE_START_OPTIONS, &flags);
    question->storage = (struct storage){
        question->hardware.catalog, (enum storage_kind)flags.storage, flags.storage_gbs * GIGA};
    question->model_path = flags.model_path ? flags.model_path
                           : model->folder  ? model->folder
                                            : model->hugging_face_id;
    return true;
}

static bool read_layout(struct run *run, struct serve_question *question)
{
    struct serve_layout_flags flags = {.prefill.pp = UNSET};
    run_options(run, &SERVE_LAYOUT_OPTIONS, &flags);
    question->decode = flags.decode;
    question->prefill = flags.prefill;
    question->prefill_gpus = flags.prefill_gpus;
    if (flags.prefill_gpus == 0 && !serve_layout_is_open(flags.prefill)) {
        return FAIL_OPTION(
            run->error, "prefill-gpus",
            "0 leaves no GPUs for the other --prefill flags; give more, or drop them");
    }
    return true;
}

bool serve_question_from_options(struct run *run, struct serve_question *out)
{
    struct serve_load_flags load;
    *out = (struct serve_question){0};
    run_options(run, &SERVE_LOAD_OPTIONS, &load);
    return model_from_options(run, &out->model) && hardware_from_options(run, &out->hardware) &&
           hardware_require(run, &out->hardware) &&
           prices_from_options(run, out->hardware.catalog, &out->prices) && read_engine(run, out) &&
           read_start(run, out) && read_layout(run, out) && read_targets(run, out) &&
           choose_load_kind(run, &load, out) && choose_lengths(run, &load, out) &&
           simulation_from_options(run, out);
}

struct load serve_peak_load(const struct serve_question *question)
{
    struct load load = question->load;
    load.amount *= 1 + question->headroom;
    if (load.kind != LOAD_RATE) {
        load.amount = ceil(load.amount - MICRO);
    }
    return load;
}
