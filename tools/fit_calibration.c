/* Whether `ridge calibrate` on three runs of a left-out source improves its other runs. */
#include "fit.h"

#include "base/list.h"
#include "base/random.h"
#include "base/text.h"
#include "fit/calibration.h"

#include <stdio.h>

enum { TRIALS = 10, LEAST_TEST_RUNS = 2 };

struct outcome {
    struct number_list before;
    struct number_list after;
    int kept;
};

/* The source's answered runs on the accelerator of one picked at random, shuffled. */
static struct measured_runs draw_cluster(struct arena *arena, const struct study *study,
                                         size_t source, struct random *random)
{
    struct index_list order = {0};
    for (size_t i = 0; i < study->all->runs.count; i++) {
        if (study->all->runs.items[i].source == source && study->left_out[i].accelerator) {
            *LIST_PUSH(arena, &order) = i;
            const int other = random_below(random, (int)order.count);
            order.items[order.count - 1] = order.items[other];
            order.items[other] = i;
        }
    }
    struct measured_runs runs = {0};
    for (size_t i = 0; i < order.count; i++) {
        if (text_equal(study->left_out[order.items[i]].accelerator,
                       study->left_out[order.items[0]].accelerator)) {
            *LIST_PUSH(arena, &runs) = study->all->runs.items[order.items[i]];
        }
    }
    return runs;
}

/* The median error over every number that the runs measured. */
static double error_on(struct arena *arena, const struct measurements *runs,
                       const struct constants *constants)
{
    const struct fit *fit = fit_new(arena, runs, constants, (struct index_list){0});
    const struct estimate estimate = estimate_start(arena, &fit->problem);
    return calibration_error(arena, estimate.errors, fit->observations.count);
}

static void run_trial(const struct study *study, size_t source, struct random *random,
                      struct outcome *outcome)
{
    struct arena *arena = study->run->arena;
    const struct measured_runs runs = draw_cluster(arena, study, source, random);
    if (runs.count < MIN_CALIBRATION_SETUPS + LEAST_TEST_RUNS) {
        return;
    }
    struct measurements given = *study->all;
    struct measurements tested = *study->all;
    given.runs = (struct measured_runs){.items = runs.items, .count = MIN_CALIBRATION_SETUPS};
    tested.runs = (struct measured_runs){.items = runs.items + MIN_CALIBRATION_SETUPS,
                                         .count = runs.count - MIN_CALIBRATION_SETUPS};
    const struct constants *constants = study->constants_without[source];
    struct calibration calibration = calibration_new(arena, &given, constants);
    const double before = error_on(arena, &tested, constants);
    if (calibration.setup_count < MIN_CALIBRATION_SETUPS || isnan(before)) {
        return;
    }
    calibration_solve(&calibration, calibration_supported(calibration.setup_count));
    if (calibration.helps) {
        constants = fit_constants(arena, calibration.fit, calibration.best.position);
        outcome->kept++;
    }
    *LIST_PUSH(arena, &outcome->before) = before;
    *LIST_PUSH(arena, &outcome->after) = error_on(arena, &tested, constants);
}

void print_calibration_check(const struct study *study)
{
    struct arena *arena = study->run->arena;
    struct random random = {1};
    struct outcome overall = {0};
    printf("\nCalibrating on %d runs of a left-out source: the median error of its other runs on "
           "that accelerator\n    %-38s draws   kept   before    after\n",
           MIN_CALIBRATION_SETUPS, "source");
    for (size_t source = 0; source < study->all->sources.count; source++) {
        struct outcome outcome = {0};
        for (int trial = 0; trial < TRIALS; trial++) {
            run_trial(study, source, &random, &outcome);
        }
        if (outcome.before.count == 0) {
            continue;
        }
        *LIST_PUSH(arena, &overall.before) = mean_of(&outcome.before);
        *LIST_PUSH(arena, &overall.after) = mean_of(&outcome.after);
        printf("    %-38s %5zu %6d %7.1f%% %7.1f%%\n", study->all->sources.items[source],
               outcome.before.count, outcome.kept, mean_of(&outcome.before) * PERCENT,
               mean_of(&outcome.after) * PERCENT);
    }
    printf("    %-51s %7.1f%% %7.1f%%\n", "mean of sources", mean_of(&overall.before) * PERCENT,
           mean_of(&overall.after) * PERCENT);
}
