/* The results of `vllm bench serve`, as it prints them and as --save-result writes them. */
#include "readers/reader.h"

#include "base/number.h"
#include "input/csv.h"

#define AT(field) offsetof(struct serving_run, field)

/* The labels and keys of vllm/benchmarks/serve.py. Those with no key are printed before a run. */
static const struct figure {
    const char *label;
    const char *key;
    size_t offset;
} FIGURES[] = {
    {"Successful requests:", "completed", AT(completed)},
    {"Failed requests:", "failed", AT(failed)},
    {"Maximum request concurrency:", "max_concurrency", AT(max_concurrency)},
    {"Request rate configured (RPS):", "request_rate", AT(request_rate)},
    {"Traffic request rate:", NULL, AT(request_rate)},
    {"Burstiness factor:", "burstiness", AT(burstiness)},
    {"Benchmark duration (s):", "duration", AT(duration_s)},
    {"Total input tokens:", "total_input_tokens", AT(input_tokens)},
    {"Total generated tokens:", "total_output_tokens", AT(output_tokens)},
    {"Output token throughput (tok/s):", "output_throughput", AT(output_tokens_per_s)},
    {"Mean TTFT (ms):", "mean_ttft_ms", AT(ttft_ms)},
    {"Mean TPOT (ms):", "mean_tpot_ms", AT(tpot_ms)},
    {"P99 TTFT (ms):", "p99_ttft_ms", AT(ttft_p99_ms)},
    {"P99 TPOT (ms):", "p99_tpot_ms", AT(tpot_p99_ms)},
};

static double *field_of(struct serving_run *run, const struct figure *figure)
{
    return (double *)((char *)run + figure->offset);
}

static struct serving_run empty_run(struct evidence at)
{
    struct serving_run run = {.at = at};
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++) {
        *field_of(&run, &FIGURES[i]) = NAN;
    }
    return run;
}

static void read_figure(struct reading *reading, struct evidence at, const struct figure *figure,
                        const char *text, struct serving_run *run)
{
    double value = NAN;
    if (figure->offset == AT(request_rate) && text_starts_nocase(text, "inf")) {
        value = INFINITY;
    } else if (figure->offset == AT(burstiness)) {
        number_scan(text, &value); /* the name of the distribution follows */
    } else if (!text_equal_nocase(text, "none") && !text_equal_nocase(text, "nan") &&
               !(csv_parse_marked(text, '.', &value) && value >= 0 && value < MAX_FIGURE)) {
        reading_problem(reading, at, "%s '%.40s' is not a count, time or rate", figure->label,
                        text);
        value = NAN;
    }
    *field_of(run, figure) = value;
}

static void keep_run(struct reading *reading, const struct serving_run *run, bool is_cut)
{
    struct observations *observations = reading_observations(reading);
    if (is_cut || isnan(run->completed)) {
        reading_problem(reading, run->at, "the results of vllm bench serve are cut short");
    }
    if (!isnan(run->completed)) {
        *LIST_PUSH(observations->arena, &observations->serving_runs) = *run;
    }
}

struct printed {
    bool has_begun; /* with its settings, or its results */
    bool has_results;
    struct serving_run run;
};

static const struct figure *figure_on(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++) {
        if (to_lower(*text) == to_lower(*FIGURES[i].label) &&
            text_starts_nocase(text, FIGURES[i].label)) {
            return &FIGURES[i];
        }
    }
    return NULL;
}

static void finish_printed(struct reading *reading, void *state)
{
    struct printed *printed = state;
    if (printed->has_begun) {
        keep_run(reading, &printed->run, isnan(printed->run.ttft_ms) && printed->run.completed > 0);
    }
    *printed = (struct printed){0};
}

/* The headings and figures of the block that nothing here needs. */
static bool is_other_result(const char *text)
{
    return text_starts(text, "---") || strstr(text, " (ms):") || strstr(text, "/s):") ||
           text_starts(text, "Peak concurrent requests:");
}

static bool read_printed(struct reading *reading, void *state, const struct input_line *line)
{
    struct printed *printed = state;
    const char *text = line->text;
    const struct figure *figure = is_letter(*text) ? figure_on(text) : NULL;
    const bool is_title = *text == '=' && text_find_nocase(text, "Serving Benchmark Result");
    const bool is_first_result = figure && figure->offset == AT(completed);
    const bool is_first_setting = figure && !figure->key;
    if (!isnan(printed->run.completed) && (is_title || is_first_result || is_first_setting)) {
        finish_printed(reading, printed);
    }
    if (!printed->has_begun && (is_title || is_first_result || is_first_setting)) {
        *printed = (struct printed){.has_begun = true, .run = empty_run(line->at)};
    }
    if (!printed->has_results && (is_title || is_first_result)) {
        printed->has_results = true;
        printed->run.at = line->at;
    }
    if (printed->has_begun && figure) {
        read_figure(reading, line->at, figure, text_skip_spaces(text + strlen(figure->label)),
                    &printed->run);
        return true;
    }
    if (printed->has_results && !text[strspn(text, "=")]) {
        finish_printed(reading, printed);
        return true;
    }
    return is_title || (printed->has_results && is_other_result(text));
}

const struct line_reader VLLM_BENCH_READER = {.name = "vllm bench serve",
                                              .openers = "=BbSsTt",
                                              .state_bytes = sizeof(struct printed),
                                              .read = read_printed,
                                              .finish = finish_printed};

static bool read_saved(struct reading *reading, const struct doc *root, struct evidence start,
                       bool is_cut)
{
    if (!doc_get(root, "completed") || !doc_get(root, "total_input_tokens")) {
        return false;
    }
    struct serving_run run = empty_run(start);
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++) {
        const struct doc *value = FIGURES[i].key ? doc_get(root, FIGURES[i].key) : NULL;
        if (value) {
            read_figure(reading, start, &FIGURES[i], value->text ? value->text : "...", &run);
        }
    }
    const char *model_id = doc_text(root, "model_id", NULL);
    run.model_id = model_id ? arena_copy(reading_arena(reading), model_id) : NULL;
    run.failed = number_or(run.failed, doc_number(root, "num_prompts", NAN) - run.completed);
    keep_run(reading, &run, is_cut);
    return true;
}

const struct json_reader VLLM_BENCH_JSON_READER = {.name = "vllm bench serve JSON",
                                                   .read = read_saved};
