#include "fit/score.h"

#include "base/list.h"
#include "base/text.h"
#include "plan/range.h"

#include <stdlib.h>

enum { MIN_LAYOUTS_TO_CHOOSE = 4, WORST_TENTH = 10 };

/* Predictions that agree to the digits that JSON prints are a tie. */
#define TIE_TOLERANCE 1e-14

struct layout_result {
    const char *job;
    const char *setup;
    double measured;
    double predicted;
};

struct layout_results LIST_OF(struct layout_result);

static int by_worst_error(const void *left, const void *right)
{
    const struct row_error *a = left;
    const struct row_error *b = right;
    const int order = order_of(fabs(b->error), fabs(a->error));
    return order ? order : order_of((double)a->run, (double)b->run);
}

static int by_job_then_setup(const void *left, const void *right)
{
    const struct layout_result *a = left;
    const struct layout_result *b = right;
    const int order = strcmp(a->job, b->job);
    return order ? order : strcmp(a->setup, b->setup);
}

static int by_job_then_speed(const void *left, const void *right)
{
    const struct layout_result *a = left;
    const struct layout_result *b = right;
    const int order = strcmp(a->job, b->job);
    return order ? order : order_of(a->measured, b->measured);
}

double relative_error(double predicted, double measured)
{
    return isnan(predicted) ? 1 : predicted / measured - 1;
}

static struct source_score score_source(struct arena *arena, const struct measurements *all,
                                        const struct prediction *predictions,
                                        const struct figure_score *score, size_t source)
{
    struct number_list errors = {0};
    struct number_list sizes = {0};
    struct number_list hits = {0};
    struct number_list misses = {0};
    for (size_t i = 0; i < score->rows.count; i++) {
        const struct row_error row = score->rows.items[i];
        if (all->runs.items[row.run].source != source) {
            continue;
        }
        const double measured = all->runs.items[row.run].measured[score->figure];
        const double low = predictions[row.run].low[score->figure];
        const double high = predictions[row.run].high[score->figure];
        *LIST_PUSH(arena, &errors) = row.error;
        *LIST_PUSH(arena, &sizes) = fabs(row.error);
        const bool is_within = low <= measured && measured <= high;
        *LIST_PUSH(arena, &misses) = !is_within;
        if (!isnan(low)) {
            *LIST_PUSH(arena, &hits) = is_within;
        }
    }
    return (struct source_score){
        source,         errors.count,    median_of(&sizes), median_of(&errors),
        mean_of(&hits), mean_of(&misses)};
}

static void score_sources(struct arena *arena, const struct measurements *all,
                          const struct prediction *predictions, struct figure_score *score)
{
    struct number_list errors = {0};
    struct number_list coverages = {0};
    struct number_list outside = {0};
    for (size_t source = 0; source < all->sources.count; source++) {
        const struct source_score own = score_source(arena, all, predictions, score, source);
        if (own.rows > 0) {
            *LIST_PUSH(arena, &score->sources) = own;
            *LIST_PUSH(arena, &errors) = own.error;
            *LIST_PUSH(arena, &outside) = own.outside;
        }
        if (!isnan(own.coverage)) {
            *LIST_PUSH(arena, &coverages) = own.coverage;
        }
    }
    score->error = mean_of(&errors);
    score->coverage = mean_of(&coverages);
    score->outside = coverages.count > 0 ? mean_of(&outside) : NAN;
}

static struct figure_score score_figure(struct arena *arena, const struct measurements *all,
                                        const struct table *table,
                                        const struct prediction *predictions, size_t figure)
{
    struct figure_score score = {.key = table->figures.items[figure], .figure = figure};
    struct number_list widths = {0};
    for (size_t run = table->first_run; run < table->first_run + table->run_count; run++) {
        const double measured = all->runs.items[run].measured[figure];
        const struct prediction *prediction = &predictions[run];
        if (isnan(measured)) {
            continue;
        }
        const double predicted = prediction->value[figure];
        const double width = (prediction->high[figure] - prediction->low[figure]) / predicted;
        *LIST_PUSH(arena, &score.rows) =
            (struct row_error){run, relative_error(predicted, measured)};
        if (isfinite(width)) {
            *LIST_PUSH(arena, &widths) = width;
        }
    }
    if (score.rows.count > 0) {
        qsort(score.rows.items, score.rows.count, sizeof *score.rows.items, by_worst_error);
        score.error_p90 = fabs(score.rows.items[score.rows.count / WORST_TENTH].error);
        score.median_width = median_of(&widths);
        score_sources(arena, all, predictions, &score);
    }
    return score;
}

static void score_fits(const struct measurements *all, const struct table *table,
                       const struct prediction *predictions, struct table_score *score)
{
    const int figure = table_figure(table, FITS_KEY);
    for (size_t i = 0; figure != UNSET && i < table->run_count; i++) {
        const size_t run = table->first_run + i;
        const double truth = all->runs.items[run].measured[figure];
        if (!isnan(truth)) {
            struct verdict_score *verdicts = truth > 0 ? &score->ran : &score->out_of_memory;
            verdicts->rows++;
            verdicts->wrong += predictions[run].value[figure] != truth;
        }
    }
    const struct verdict_score kinds[] = {score->ran, score->out_of_memory};
    double shares = 0;
    int present = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].rows > 0) {
            shares += (double)kinds[i].wrong / (double)kinds[i].rows;
            present++;
        }
    }
    score->fits = present > 0 ? shares / present : NAN;
}

/* The layouts come slowest first, so a tie goes to the slowest. */
static double favourite_loss(const struct layout_result *layouts, size_t count)
{
    const struct layout_result *favourite = NULL;
    for (size_t i = 0; i < count; i++) {
        const double to_beat = favourite ? favourite->predicted * (1 + TIE_TOLERANCE) : -INFINITY;
        if (layouts[i].predicted > to_beat) {
            favourite = &layouts[i];
        }
    }
    return favourite ? 1 - favourite->measured / layouts[count - 1].measured : 1;
}

/* Repeats of a run are one layout, at their median throughput. By job, the slowest first. */
static struct layout_results layouts_of(struct arena *arena, struct layout_results runs)
{
    struct layout_results layouts = {0};
    if (runs.count == 0) {
        return layouts;
    }
    qsort(runs.items, runs.count, sizeof *runs.items, by_job_then_setup);
    for (size_t start = 0, end = 0; start < runs.count; start = end) {
        struct number_list repeats = {0};
        while (end < runs.count && by_job_then_setup(&runs.items[end], &runs.items[start]) == 0) {
            *LIST_PUSH(arena, &repeats) = runs.items[end++].measured;
        }
        runs.items[start].measured = median_of(&repeats);
        *LIST_PUSH(arena, &layouts) = runs.items[start];
    }
    qsort(layouts.items, layouts.count, sizeof *layouts.items, by_job_then_speed);
    return layouts;
}

static struct number_list choice_losses(struct arena *arena, const struct measurements *all,
                                        const struct table *table,
                                        const struct prediction *predictions)
{
    const int figure = table_figure(table, FIGURE_NAMES[FIGURE_TRAIN_THROUGHPUT].key);
    struct layout_results results = {0};
    struct number_list losses = {0};
    for (size_t i = 0; figure != UNSET && i < table->run_count; i++) {
        const struct measured_run *run = &all->runs.items[table->first_run + i];
        if (!isnan(run->measured[figure])) {
            *LIST_PUSH(arena, &results) =
                (struct layout_result){run->job, run->setup, run->measured[figure],
                                       predictions[table->first_run + i].value[figure]};
        }
    }
    results = layouts_of(arena, results);
    for (size_t start = 0, end = 0; start < results.count; start = end) {
        while (end < results.count &&
               text_equal(results.items[end].job, results.items[start].job)) {
            end++;
        }
        if (end - start >= MIN_LAYOUTS_TO_CHOOSE) {
            *LIST_PUSH(arena, &losses) = favourite_loss(&results.items[start], end - start);
        }
    }
    return losses;
}

struct table_score score_table(struct arena *arena, const struct measurements *all,
                               const struct table *table, const struct prediction *predictions)
{
    const struct number_list losses = choice_losses(arena, all, table, predictions);
    struct table_score score = {.choice = mean_of(&losses), .jobs = losses.count};
    for (size_t i = 0; i < table->run_count; i++) {
        score.unanswered += predictions[table->first_run + i].refusal != NULL;
    }
    for (size_t figure = 0; figure < table->figures.count; figure++) {
        if (text_equal(table->figures.items[figure], FITS_KEY)) {
            continue;
        }
        const struct figure_score own = score_figure(arena, all, table, predictions, figure);
        if (own.rows.count > 0) {
            *LIST_PUSH(arena, &score.figures) = own;
        }
    }
    score_fits(all, table, predictions, &score);
    return score;
}
