#include "fit/calibration.h"

#include "base/list.h"
#include "fit/score.h"

/* One cluster's runs agree with one another more closely than runs from different sources do. */
#define RUN_WEIGHT (2 / TYPICAL_ERROR)
/* The loss is a log likelihood, and a constant must buy this much of it. */
#define WORTHWHILE_GAIN 0.25
/* A calibration is kept only if it lowers the error on runs left out by this much. */
#define WORTHWHILE_ERROR 0.005
/* Runs constrain a constant if one standard deviation of it moves some figure by this share. */
#define NOTICEABLE_SLOPE 0.002

int calibration_supported(size_t setup_count)
{
    return min_int(((int)setup_count - 1) / 2, MAX_CALIBRATED);
}

static void number_setups(struct arena *arena, struct calibration *calibration)
{
    const struct fit *fit = calibration->fit;
    size_t *setup_of = ARENA_ARRAY(arena, size_t, fit->observations.count);
    struct text_list setups = {0};
    for (size_t i = 0; i < fit->observations.count; i++) {
        const char *setup = fit->all->runs.items[fit->observations.items[i].run].setup;
        setup_of[i] = text_list_add_once(arena, &setups, setup);
    }
    calibration->setup_of = setup_of;
    calibration->setup_count = setups.count;
}

struct calibration calibration_new(struct arena *arena, const struct measurements *all,
                                   const struct constants *constants)
{
    /* The pull is towards the catalog's value, which holds what all the published runs taught. */
    struct constants *centred = constants_copy(arena, constants);
    struct index_list unknowns = {0};
    for (size_t i = 0; i < constants->count; i++) {
        centred->items[i].prior = centred->items[i].value;
        if (centred->items[i].calibrated) {
            *LIST_PUSH(arena, &unknowns) = i;
        }
    }
    const struct fit *fit = fit_new(arena, all, centred, unknowns);
    struct calibration calibration = {.fit = fit, .start = estimate_start(arena, &fit->problem)};
    bool *constrained = ARENA_ARRAY(arena, bool, unknowns.count);
    for (size_t i = 0; i < fit->observations.count; i++) {
        const double *slopes = &calibration.start.slopes[i * unknowns.count];
        for (size_t j = 0; j < unknowns.count; j++) {
            constrained[j] |= fabs(slopes[j]) >= NOTICEABLE_SLOPE;
        }
    }
    calibration.constrained = constrained;
    number_setups(arena, &calibration);
    return calibration;
}

/* Adds the constant that promises the most to `chosen`, unless none is worthwhile. */
static bool choose_next(const struct calibration *calibration, const double *weights, bool *chosen)
{
    const struct fit *fit = calibration->fit;
    const struct objective objective = {weights, chosen};
    double to_beat = estimate_promise(fit->arena, &fit->problem, &objective, &calibration->start) -
                     WORTHWHILE_GAIN;
    bool *best = NULL;
    for (size_t j = 0; j < fit->unknowns.count; j++) {
        if (chosen[j] || !calibration->constrained[j]) {
            continue;
        }
        chosen[j] = true;
        const double loss =
            estimate_promise(fit->arena, &fit->problem, &objective, &calibration->start);
        chosen[j] = false;
        if (loss < to_beat) {
            to_beat = loss;
            best = &chosen[j];
        }
    }
    if (best) {
        *best = true;
    }
    return best != NULL;
}

/* Many setups are left out a few at a time, so that the time does not grow with their square. */
static size_t fold_of(const struct calibration *calibration, size_t observation)
{
    return calibration->setup_of[observation] % MAX_CALIBRATION_FOLDS;
}

/* The figures of one run err together, so they share its weight. */
static double weight_of(const struct fit *fit, size_t observation)
{
    const struct observation *all = fit->observations.items;
    size_t first = observation;
    size_t end = observation;
    while (first > 0 && all[first - 1].run == all[observation].run) {
        first--;
    }
    while (end < fit->observations.count && all[end].run == all[observation].run) {
        end++;
    }
    return RUN_WEIGHT / (double)(end - first);
}

/* A fold that does not exist leaves nothing out. */
static struct estimate solve_without(const struct calibration *calibration, size_t fold, int most)
{
    const struct fit *fit = calibration->fit;
    double *weights = ARENA_ARRAY(fit->arena, double, fit->observations.count);
    bool *chosen = ARENA_ARRAY(fit->arena, bool, fit->unknowns.count);
    for (size_t i = 0; i < fit->observations.count; i++) {
        weights[i] = fold_of(calibration, i) == fold ? 0 : weight_of(fit, i);
    }
    int count = 0;
    while (count < most && choose_next(calibration, weights, chosen)) {
        count++;
    }
    return estimate_solve(fit->arena, &fit->problem, &(struct objective){weights, chosen},
                          &calibration->start, NULL);
}

static double *errors_left_out(const struct calibration *calibration, int most)
{
    const struct fit *fit = calibration->fit;
    double *errors = ARENA_ARRAY(fit->arena, double, fit->observations.count);
    for (size_t fold = 0; fold < calibration->setup_count && fold < MAX_CALIBRATION_FOLDS; fold++) {
        const struct estimate estimate = solve_without(calibration, fold, most);
        for (size_t i = 0; i < fit->observations.count; i++) {
            if (fold_of(calibration, i) == fold) {
                errors[i] = estimate.errors[i];
            }
        }
    }
    return errors;
}

double calibration_error(struct arena *arena, const double *log_errors, size_t count)
{
    struct number_list sizes = {0};
    for (size_t i = 0; i < count; i++) {
        *LIST_PUSH(arena, &sizes) = fabs(relative_error(exp(log_errors[i]), 1));
    }
    return median_of(&sizes);
}

void calibration_solve(struct calibration *calibration, int most)
{
    const struct fit *fit = calibration->fit;
    calibration->best = solve_without(calibration, MAX_CALIBRATION_FOLDS, most);
    for (size_t j = 0; j < fit->unknowns.count; j++) {
        calibration->moved += calibration->best.position[j] != 0;
    }
    calibration->left_out = errors_left_out(calibration, most);
    calibration->error_before =
        calibration_error(fit->arena, calibration->start.errors, fit->observations.count);
    calibration->error_after =
        calibration_error(fit->arena, calibration->left_out, fit->observations.count);
    /* The median of a few runs can fall by luck, while the others get worse. */
    double gain = 0;
    for (size_t i = 0; i < fit->observations.count; i++) {
        gain += error_loss(calibration->start.errors[i]) - error_loss(calibration->left_out[i]);
    }
    calibration->helps = calibration->moved > 0 && gain > 0 &&
                         calibration->error_after < calibration->error_before - WORTHWHILE_ERROR;
}
