/* 80% intervals from the errors on left-out sources, and how often they hold on yet another. */
#include "fit.h"

#include "base/buffer.h"
#include "base/list.h"
#include "base/text.h"
#include "fit/intervals.h"

#include <stdio.h>

enum { FACTOR_DECIMALS = 4 };

static struct samples samples_of(const struct study *study, struct figure_name figure)
{
    return interval_samples(study->run->arena, study->all, study->left_out, figure);
}

static struct text_list regimes_of(struct arena *arena, const struct samples *samples)
{
    struct text_list regimes = {0};
    for (size_t i = 0; i < samples->count; i++) {
        text_list_add_once(arena, &regimes, samples->items[i].regime);
    }
    text_list_sort(&regimes);
    return regimes;
}

/* Tests each source against intervals that were built without it. */
static void print_coverage(const struct study *study, const char *key,
                           const struct samples *samples)
{
    struct arena *arena = study->run->arena;
    const struct text_list regimes = regimes_of(arena, samples);
    struct number_list coverages = {0};
    struct number_list widths = {0};
    for (size_t source = 0; source < study->all->sources.count; source++) {
        struct number_list hits = {0};
        for (size_t regime = 0; regime < regimes.count; regime++) {
            const struct interval range = interval_of(samples, regimes.items[regime], source);
            for (size_t i = 0; i < samples->count; i++) {
                const struct sample *sample = &samples->items[i];
                if (sample->source == source && text_equal(sample->regime, regimes.items[regime])) {
                    *LIST_PUSH(arena, &hits) =
                        range.low <= sample->log_ratio && sample->log_ratio <= range.high;
                    *LIST_PUSH(arena, &widths) = exp(range.high) - exp(range.low);
                }
            }
        }
        if (hits.count > 0) {
            *LIST_PUSH(arena, &coverages) = mean_of(&hits);
        }
    }
    if (coverages.count < 2) {
        printf("  %-24s one source, so its coverage cannot be tested\n", key);
        return;
    }
    printf("  %-24s holds %.0f%% of a source's rows, over %zu sources; median width %.1f%%\n", key,
           mean_of(&coverages) * PERCENT, coverages.count, median_of(&widths) * PERCENT);
}

void print_intervals(const struct study *study)
{
    printf("\n80%% intervals, built without the source that they are tested on\n");
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        const struct samples samples = samples_of(study, FIGURE_NAMES[figure]);
        if (samples.count > 0) {
            print_coverage(study, FIGURE_NAMES[figure].key, &samples);
        }
    }
}

static void write_interval(struct buffer *out, const char *regime, struct interval interval)
{
    buffer_printf(out, "    %s: {low: %.*f, high: %.*f, sources: %zu, rows: %zu}\n", regime,
                  FACTOR_DECIMALS, exp(interval.low), FACTOR_DECIMALS, exp(interval.high),
                  interval.sources, interval.rows);
}

static bool is_answer_of(const struct study *study, size_t run, const char *command)
{
    return text_equal(study->all->runs.items[run].table->command, command) &&
           study->fitted[run].regime;
}

static double most_gpus_on(const struct study *study, const char *command, const char *platform)
{
    double most_gpus = 0;
    for (size_t i = 0; i < study->all->runs.count; i++) {
        if (is_answer_of(study, i, command) && text_equal(study->fitted[i].platform, platform)) {
            most_gpus = max_of(most_gpus, study->fitted[i].gpus);
        }
    }
    return most_gpus;
}

static void write_reach(const struct study *study, const char *command, struct buffer *out)
{
    struct text_list accelerators = {0};
    struct text_list platforms = {0};
    for (size_t i = 0; i < study->all->runs.count; i++) {
        if (is_answer_of(study, i, command)) {
            text_list_add_once(out->arena, &accelerators, study->fitted[i].accelerator);
            text_list_add_once(out->arena, &platforms, study->fitted[i].platform);
        }
    }
    text_list_sort(&accelerators);
    text_list_sort(&platforms);
    buffer_add(out, "accelerators:\n");
    for (size_t i = 0; i < accelerators.count; i++) {
        buffer_printf(out, "  - %s\n", accelerators.items[i]);
    }
    buffer_add(out, "most_gpus:\n");
    for (size_t i = 0; i < platforms.count; i++) {
        buffer_printf(out, "  %s: %.0f\n", platforms.items[i],
                      most_gpus_on(study, command, platforms.items[i]));
    }
}

static bool write_command(const struct study *study, const char *command, const char *catalog)
{
    struct arena *arena = study->run->arena;
    struct buffer figures = {.arena = arena};
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        const struct samples samples = samples_of(study, FIGURE_NAMES[figure]);
        if (samples.count == 0 || !text_equal(FIGURE_NAMES[figure].command, command)) {
            continue;
        }
        const struct text_list regimes = regimes_of(arena, &samples);
        buffer_printf(&figures, "  %s:\n", FIGURE_NAMES[figure].key);
        write_interval(&figures, "all", interval_of(&samples, NULL, NO_SOURCE));
        for (size_t i = 0; i < regimes.count; i++) {
            write_interval(&figures, regimes.items[i],
                           interval_of(&samples, regimes.items[i], NO_SOURCE));
        }
    }
    if (figures.length == 0) {
        return true;
    }
    struct buffer out = {.arena = arena};
    buffer_add(&out,
               "# Generated by tools/refit: do not edit. What the measured runs cover, and the "
               "multiples of a\n# prediction between which 80% of a left-out source's "
               "measurements lie.\n");
    write_reach(study, command, &out);
    buffer_printf(&out, "figures:\n%s", buffer_text(&figures));
    const char *path = arena_printf(arena, "%s/uncertainty/%s.yaml", catalog, command);
    printf("Writing %s; rebuild to use it.\n", path);
    return file_save(arena, path, buffer_text(&out), study->run->error);
}

bool write_intervals(const struct study *study, const char *catalog)
{
    for (const struct command *const *command = COMMANDS; *command; command++) {
        if (!write_command(study, (*command)->name, catalog)) {
            return false;
        }
    }
    return true;
}
