#include "fit/fit.h"

#include "base/text.h"

/* A constant's bounds are taken to lie this many standard deviations apart. */
#define BOUNDS_DEVIATIONS 4.0
#define KEPT_DIGITS 4
#define DECIMAL_BASE 10.0

/* A constant that must be positive moves by factors, and any other by differences. */
static double scaled(const struct constant *constant, double value)
{
    return constant->min > 0 ? log(value) : value;
}

static double deviation_of(const struct constant *constant)
{
    return (scaled(constant, constant->max) - scaled(constant, constant->min)) / BOUNDS_DEVIATIONS;
}

static double position_of(const struct constant *constant, double value)
{
    return (scaled(constant, value) - scaled(constant, constant->prior)) / deviation_of(constant);
}

static double rounded(double value)
{
    if (value == 0) {
        return 0;
    }
    const double scale = pow(DECIMAL_BASE, KEPT_DIGITS - 1 - floor(log10(fabs(value))));
    return round(value * scale) / scale;
}

static double value_at(const struct constant *constant, double position)
{
    const double shift = position * deviation_of(constant);
    const double value = constant->min > 0 ? constant->prior * exp(shift) : constant->prior + shift;
    return position == 0 ? constant->prior : clamp(rounded(value), constant->min, constant->max);
}

struct constants *fit_constants(struct arena *arena, const struct fit *fit, const double *position)
{
    struct constants *constants = constants_copy(arena, fit->constants);
    for (size_t j = 0; j < fit->unknowns.count; j++) {
        struct constant *constant = &constants->items[fit->unknowns.items[j]];
        constant->value = value_at(constant, position[j]);
    }
    return constants;
}

static void evaluate(void *context, const double *position, double *errors)
{
    const struct fit *fit = context;
    struct arena *scratch = arena_child(fit->arena);
    const struct constants *constants = fit_constants(scratch, fit, position);
    const struct observation *observations = fit->observations.items;
    struct prediction predicted = {0};
    for (size_t i = 0; i < fit->observations.count; i++) {
        const struct measured_run *run = &fit->all->runs.items[observations[i].run];
        const size_t figure = observations[i].figure;
        if (i == 0 || observations[i].run != observations[i - 1].run) {
            predicted = fit->all->predict(scratch, run, constants);
        }
        const double error = log(predicted.value[figure] / run->measured[figure]);
        errors[i] = isfinite(error) ? error : NAN;
    }
    arena_free(scratch);
}

struct fit *fit_new(struct arena *arena, const struct measurements *all,
                    const struct constants *constants, struct index_list unknowns)
{
    struct fit *fit = ARENA_NEW(arena, struct fit);
    *fit = (struct fit){.arena = arena, .all = all, .constants = constants, .unknowns = unknowns};
    for (size_t i = 0; i < all->runs.count; i++) {
        const struct measured_run *run = &all->runs.items[i];
        const struct text_list *keys = &run->table->figures;
        for (size_t figure = 0; figure < keys->count; figure++) {
            if (!isnan(run->measured[figure]) && !text_equal(keys->items[figure], FITS_KEY)) {
                *LIST_PUSH(arena, &fit->observations) = (struct observation){i, figure};
            }
        }
    }
    double *lower = ARENA_ARRAY(arena, double, unknowns.count);
    double *upper = ARENA_ARRAY(arena, double, unknowns.count);
    for (size_t j = 0; j < unknowns.count; j++) {
        const struct constant *constant = &constants->items[unknowns.items[j]];
        lower[j] = position_of(constant, constant->min);
        upper[j] = position_of(constant, constant->max);
    }
    fit->problem =
        (struct problem){unknowns.count, fit->observations.count, lower, upper, evaluate, fit};
    return fit;
}
