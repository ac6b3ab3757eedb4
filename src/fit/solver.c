#include "fit/solver.h"

#include <string.h>

enum { MAX_ROUNDS = 5, MAX_STEPS = 8, REWEIGHTINGS = 12, MAX_SWEEPS = 100 };

/* The loss is the absolute error, like the score, rounded off near 0 and flattened for outliers. */
#define ROUNDED_BELOW 0.01
#define FLATTENED_ABOVE 0.25
#define UNANSWERED_ERROR 1.0

#define SLOPE_STEP 0.1
#define FIRST_DAMPING 1.0
#define DAMPING_FACTOR 4.0
#define SETTLED_STEP 0.01
#define SETTLED_SWEEP 1e-4
#define SETTLED_LOSS_SHARE 1e-3

double error_loss(double error)
{
    const double known = number_or(error, UNANSWERED_ERROR);
    const double size = sqrt(known * known + ROUNDED_BELOW * ROUNDED_BELOW);
    return FLATTENED_ABOVE * log1p(size / FLATTENED_ABOVE);
}

/* The weight at which a squared error has the slope of error_loss(). */
static double error_weight(double error)
{
    const double size = sqrt(error * error + ROUNDED_BELOW * ROUNDED_BELOW);
    return 1 / (size * (1 + size / FLATTENED_ABOVE));
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

static double *copy_of(struct arena *arena, const double *numbers, size_t count)
{
    return memcpy(ARENA_ARRAY(arena, double, count), numbers, count * sizeof *numbers);
}

static double loss_at(const struct problem *problem, const struct objective *objective,
                      const double *position, const double *errors)
{
    double loss = dot(position, position, problem->unknowns) / 2;
    for (size_t i = 0; i < problem->observations; i++) {
        loss += objective->weights[i] * error_loss(errors[i]);
    }
    return loss;
}

static bool is_movable(const struct objective *objective, size_t unknown)
{
    return !objective || !objective->movable || objective->movable[unknown];
}

static void measure_slopes(struct arena *arena, const struct problem *problem,
                           const struct objective *objective, struct estimate *estimate)
{
    double *errors = ARENA_ARRAY(arena, double, problem->observations);
    for (size_t j = 0; j < problem->unknowns; j++) {
        if (!is_movable(objective, j)) {
            continue;
        }
        const double at = estimate->position[j];
        const double step = at + SLOPE_STEP <= problem->upper[j] ? SLOPE_STEP : -SLOPE_STEP;
        estimate->position[j] = at + step;
        problem->evaluate(problem->context, estimate->position, errors);
        estimate->position[j] = at;
        for (size_t i = 0; i < problem->observations; i++) {
            const double slope = (errors[i] - estimate->errors[i]) / step;
            estimate->slopes[i * problem->unknowns + j] = number_or(slope, 0);
        }
    }
}

/* The quadratic that stands in for the loss around estimate + step. */
static void build_quadratic(const struct problem *problem, const struct objective *objective,
                            const struct estimate *estimate, const double *step, double *curvature,
                            double *gradient)
{
    const size_t count = problem->unknowns;
    memset(curvature, 0, count * count * sizeof *curvature);
    for (size_t j = 0; j < count; j++) {
        curvature[j * count + j] = 1;
        gradient[j] = estimate->position[j];
    }
    for (size_t i = 0; i < problem->observations; i++) {
        const double error = estimate->errors[i];
        if (objective->weights[i] == 0 || isnan(error)) {
            continue;
        }
        const double *slopes = &estimate->slopes[i * count];
        const double weight =
            objective->weights[i] * error_weight(error + dot(slopes, step, count));
        for (size_t j = 0; j < count; j++) {
            const double weighted = weight * slopes[j];
            gradient[j] += weighted * error;
            for (size_t k = 0; weighted != 0 && k < count; k++) {
                curvature[j * count + k] += weighted * slopes[k];
            }
        }
    }
}

/* The best step within the bounds if the errors were linear, by coordinate descent. */
static double *propose_step(struct arena *arena, const struct problem *problem,
                            const struct objective *objective, const struct estimate *estimate,
                            double damping)
{
    const size_t count = problem->unknowns;
    double *step = ARENA_ARRAY(arena, double, count);
    double *gradient = ARENA_ARRAY(arena, double, count);
    double *curvature = ARENA_ARRAY(arena, double, count *count);
    for (int reweighting = 0; reweighting < REWEIGHTINGS; reweighting++) {
        build_quadratic(problem, objective, estimate, step, curvature, gradient);
        double moved = INFINITY;
        for (int sweep = 0; sweep < MAX_SWEEPS && moved > SETTLED_SWEEP; sweep++) {
            moved = 0;
            for (size_t j = 0; j < count; j++) {
                const double *row = &curvature[j * count];
                const double slope = gradient[j] + dot(row, step, count) + damping * step[j];
                const double at = estimate->position[j];
                const double best = clamp(step[j] - slope / (row[j] + damping),
                                          problem->lower[j] - at, problem->upper[j] - at);
                if (is_movable(objective, j)) {
                    moved = max_of(moved, fabs(best - step[j]));
                    step[j] = best;
                }
            }
        }
    }
    return step;
}

/*
 * Makes the slopes explain what the step really did. The surprise is shared among the unknowns
 * that the observation already depends on, so that it is not blamed on unrelated ones.
 */
static void correct_slopes(const struct problem *problem, struct estimate *estimate,
                           const double *step, const double *errors)
{
    const size_t count = problem->unknowns;
    for (size_t i = 0; i < problem->observations; i++) {
        double *slopes = &estimate->slopes[i * count];
        const double surprise = errors[i] - estimate->errors[i] - dot(slopes, step, count);
        double length = SLOPE_STEP * SLOPE_STEP;
        for (size_t j = 0; j < count; j++) {
            length += slopes[j] != 0 ? step[j] * step[j] : 0;
        }
        for (size_t j = 0; j < count && !isnan(surprise); j++) {
            slopes[j] += slopes[j] != 0 ? surprise * step[j] / length : 0;
        }
    }
}

/* Steps until the loss settles, and returns the share of it that went. */
static double descend(struct arena *arena, const struct problem *problem,
                      const struct objective *objective, struct estimate *estimate)
{
    double *position = ARENA_ARRAY(arena, double, problem->unknowns);
    double *errors = ARENA_ARRAY(arena, double, problem->observations);
    const double first_loss = loss_at(problem, objective, estimate->position, estimate->errors);
    double loss = first_loss;
    double damping = FIRST_DAMPING;
    for (int attempt = 0; attempt < MAX_STEPS; attempt++) {
        const double *step = propose_step(arena, problem, objective, estimate, damping);
        if (sqrt(dot(step, step, problem->unknowns)) < SETTLED_STEP) {
            break;
        }
        for (size_t j = 0; j < problem->unknowns; j++) {
            position[j] = estimate->position[j] + step[j];
        }
        problem->evaluate(problem->context, position, errors);
        correct_slopes(problem, estimate, step, errors);
        const double gain = loss - loss_at(problem, objective, position, errors);
        if (gain <= 0) {
            damping = max_of(damping, FIRST_DAMPING) * DAMPING_FACTOR;
            continue;
        }
        memcpy(estimate->position, position, problem->unknowns * sizeof *position);
        memcpy(estimate->errors, errors, problem->observations * sizeof *errors);
        loss -= gain;
        damping /= DAMPING_FACTOR;
        if (gain < SETTLED_LOSS_SHARE * loss) {
            break;
        }
    }
    return first_loss > 0 ? 1 - loss / first_loss : 0;
}

struct estimate estimate_start(struct arena *arena, const struct problem *problem)
{
    struct estimate estimate = {
        .position = ARENA_ARRAY(arena, double, problem->unknowns),
        .errors = ARENA_ARRAY(arena, double, problem->observations),
        .slopes = ARENA_ARRAY(arena, double, problem->observations * problem->unknowns),
    };
    problem->evaluate(problem->context, estimate.position, estimate.errors);
    measure_slopes(arena, problem, NULL, &estimate);
    return estimate;
}

struct estimate estimate_solve(struct arena *arena, const struct problem *problem,
                               const struct objective *objective, const struct estimate *start,
                               const struct estimate *guide)
{
    const size_t slope_count = problem->observations * problem->unknowns;
    struct estimate estimate = {
        .position = copy_of(arena, start->position, problem->unknowns),
        .errors = copy_of(arena, start->errors, problem->observations),
        .slopes = copy_of(arena, start->slopes, slope_count),
    };
    struct arena *scratch = arena_child(arena);
    double gained = descend(scratch, problem, objective, &estimate);
    if (guide) {
        memcpy(estimate.slopes, guide->slopes, slope_count * sizeof *estimate.slopes);
        descend(scratch, problem, objective, &estimate);
    }
    for (int round = 1; !guide && round < MAX_ROUNDS && gained > SETTLED_LOSS_SHARE; round++) {
        measure_slopes(scratch, problem, objective, &estimate);
        gained = descend(scratch, problem, objective, &estimate);
    }
    arena_free(scratch);
    return estimate;
}

double estimate_promise(struct arena *arena, const struct problem *problem,
                        const struct objective *objective, const struct estimate *estimate)
{
    const size_t count = problem->unknowns;
    struct arena *scratch = arena_child(arena);
    double *step = propose_step(scratch, problem, objective, estimate, 0);
    double *position = copy_of(scratch, estimate->position, count);
    double *errors = copy_of(scratch, estimate->errors, problem->observations);
    for (size_t i = 0; i < problem->observations; i++) {
        errors[i] += dot(&estimate->slopes[i * count], step, count);
    }
    for (size_t j = 0; j < count; j++) {
        position[j] += step[j];
    }
    const double loss = loss_at(problem, objective, position, errors);
    arena_free(scratch);
    return loss;
}

double estimate_leverage(const struct problem *problem, const double *weights,
                         const struct estimate *estimate, size_t unknown)
{
    double leverage = 0;
    for (size_t i = 0; i < problem->observations; i++) {
        leverage += weights[i] * fabs(estimate->slopes[i * problem->unknowns + unknown]);
    }
    return leverage;
}
