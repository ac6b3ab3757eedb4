/* The chosen design beside its rivals. */
#include "commands/fabric/answer.h"

#include "base/number.h"
#include "report/chart.h"

enum timed_work { TIMED_ALL_REDUCE, TIMED_ALL_TO_ALL, TIMED_STEP };

static void chart_times(struct run *run, const char *title, const struct fabric_trials *trials,
                        enum timed_work work)
{
    struct chart *chart = chart_lanes(report_root(run->report), title,
                                      (struct axis){"Time", SCALE_LINEAR, TICKS_SECONDS});
    for (size_t i = 0; i < trials->count; i++) {
        const struct fabric_trial *trial = &trials->items[i];
        const struct ranged timings[] = {trial->all_reduce_s, trial->all_to_all_s, trial->step_s};
        const struct ranged timing = timings[work];
        chart_span(chart,
                   arena_printf(run->arena, "%s%s", design_label(run->arena, &trial->design),
                                i == 0 ? " (chosen)" : ""),
                   "time", 0, timing.value);
        chart_span_range(chart, timing.low, timing.high);
    }
}

static void advise(struct run *run, const struct fabric_trials *trials)
{
    const bool has_step = !isnan(trials->items[0].step_s.value);
    double speedup;
    const struct fabric_trial *best = trials_best_rival(trials, &speedup);
    if (best) {
        report_summary(run->report, "The design '%s' would make %s %s times as fast.",
                       design_label(run->arena, &best->design), has_step ? "a training step" : "it",
                       number_short(speedup).text);
    }
}

void report_comparison(struct run *run, const struct fabric_workload *workload,
                       const struct fabric_trials *trials)
{
    static const struct column COLUMNS[] = {
        {"design", "Design"},           {"switches", "Switches"}, {"cables", "Cables"},
        {"power_kw", "Power"},          {"price_usd", "Price"},   {"all_reduce_s", "All-reduce"},
        {"all_to_all_s", "All-to-all"}, {"step_time_s", "Step"},  {0}};
    advise(run, trials);
    const struct numeral size = number_bytes(workload->bytes);
    struct item *table = report_table(
        report_root(run->report), "designs",
        arena_printf(run->arena, "Designs compared, this one first (collectives of %s)", size.text),
        COLUMNS);
    for (size_t i = 0; i < trials->count; i++) {
        report_trial(run, report_row(table), &trials->items[i], IN_TABLE);
    }
    chart_times(run, arena_printf(run->arena, "An all-reduce of %s", size.text), trials,
                TIMED_ALL_REDUCE);
    chart_times(run, arena_printf(run->arena, "An all-to-all of %s", size.text), trials,
                TIMED_ALL_TO_ALL);
    if (!isnan(trials->items[0].step_s.value)) {
        chart_times(run, "A training step", trials, TIMED_STEP);
    }
    if (trials->items[0].design.shape != SHAPE_CHIP_TORUS) {
        report_note(
            run->report,
            "Times assume that routing spreads traffic evenly, so InfiniBand and well-tuned "
            "RoCE come out alike. A torus of nodes needs NICs that forward traffic, and "
            "its times are a best case.");
    }
}
