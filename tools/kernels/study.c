#include "study.h"

#include "base/text.h"
#include "fit/solver.h"

#include <stdlib.h>

enum { FOLDS = 3, SOLVES = 2, LEAST_TIMINGS = 12 };

/* A prior's standard deviation is this share of its bounds, and a timing's error weighs so much. */
#define PRIOR_SPREAD 0.25
#define TIMING_WEIGHT 40.0

/* The timings that a fit does not see. */
struct omission {
    int fold;
    const char *accelerator;
    int architecture;
};

static const struct omission NOTHING = {UNSET, NULL, UNSET};

struct profile_fit {
    const struct bounds *bounds;
    struct LIST_OF(struct timing *) timings;
    struct kernel_profile profile;
};

/* Blackwell Ultra shares most of its profiles with Blackwell, so they are left out together. */
static int family_of(const struct timing *timing)
{
    return (int)kernel_set_key(&timing->device.kernels, KERNEL_MATMUL, VARIANT_BF16).architecture;
}

static bool is_omitted(const struct study *study, size_t index, struct omission omission)
{
    const struct timing *timing = &study->timings.items[index];
    return (int)(index % FOLDS) == omission.fold || family_of(timing) == omission.architecture ||
           (omission.accelerator && text_equal(timing->accelerator, omission.accelerator));
}

static double deviation(const struct bound *bound)
{
    return PRIOR_SPREAD * (bound->max - bound->min);
}

static void place(struct profile_fit *fit, const double *position)
{
    for (size_t i = 0; i < fit->bounds->count; i++) {
        const struct bound *bound = &fit->bounds->items[i];
        *profile_constant(&fit->profile, bound) =
            clamp(bound->prior + position[i] * deviation(bound), bound->min, bound->max);
    }
}

static void evaluate(void *context, const double *position, double *errors)
{
    struct profile_fit *fit = context;
    place(fit, position);
    for (size_t i = 0; i < fit->timings.count; i++) {
        struct timing *timing = fit->timings.items[i];
        const struct kernel_profile **slot =
            &timing->device.kernels.profiles[timing->key.kind][timing->key.variant];
        const struct kernel_profile *before = *slot;
        *slot = &fit->profile;
        errors[i] = log(kernel_time(&timing->device, &timing->kernel).total_s / timing->measured_s);
        *slot = before;
    }
}

static void solve(struct arena *arena, struct profile_fit *fit)
{
    double lower[MAX_BOUNDS];
    double upper[MAX_BOUNDS];
    for (size_t i = 0; i < fit->bounds->count; i++) {
        const struct bound *bound = &fit->bounds->items[i];
        lower[i] = (bound->min - bound->prior) / deviation(bound);
        upper[i] = (bound->max - bound->prior) / deviation(bound);
    }
    double *weights = ARENA_ARRAY(arena, double, fit->timings.count);
    for (size_t i = 0; i < fit->timings.count; i++) {
        weights[i] = TIMING_WEIGHT;
    }
    const struct problem problem = {
        fit->bounds->count, fit->timings.count, lower, upper, evaluate, fit};
    const struct objective objective = {.weights = weights};
    struct estimate estimate = estimate_start(arena, &problem);
    for (int i = 0; i < SOLVES; i++) {
        estimate = estimate_solve(arena, &problem, &objective, &estimate, NULL);
    }
    place(fit, estimate.position);
}

/* Each of the study's profiles, fitted again if it loses timings, and dropped if it loses all. */
static struct profiles fit_without(struct study *study, struct omission omission, bool is_first)
{
    struct profiles profiles = {0};
    for (size_t p = 0; p < study->profiles.count; p++) {
        const struct kernel_profile *whole = &study->profiles.items[p];
        struct arena *scratch = arena_child(study->arena);
        struct profile_fit fit = {&study->bounds[whole->key.kind], .profile = *whole};
        bool is_changed = is_first;
        for (size_t i = 0; i < study->timings.count; i++) {
            struct timing *timing = &study->timings.items[i];
            if (!profile_key_equal(timing->key, whole->key) || !timing->is_fitted) {
                continue;
            }
            if (is_omitted(study, i, omission)) {
                is_changed = true;
            } else {
                *LIST_PUSH(scratch, &fit.timings) = timing;
            }
        }
        if (fit.timings.count >= LEAST_TIMINGS) {
            if (is_changed) {
                solve(scratch, &fit);
            }
            *LIST_PUSH(study->arena, &profiles) = fit.profile;
        }
        arena_free(scratch);
    }
    return profiles;
}

/* NAN if no profile of its kind is left. */
static double predict_s(const struct timing *timing, const struct profiles *profiles)
{
    struct device device = timing->device;
    device.kernels = (struct kernel_set){device.kernels.architecture, device.kernels.library};
    kernel_set_choose(&device.kernels, profiles->items, profiles->count);
    return kernel_profile(&device, &timing->kernel) ? kernel_time(&device, &timing->kernel).total_s
                                                    : NAN;
}

static int compare_profiles(const void *first, const void *second)
{
    const struct profile_key a = ((const struct kernel_profile *)first)->key;
    const struct profile_key b = ((const struct kernel_profile *)second)->key;
    const int orders[] = {order_of(a.kind, b.kind), order_of(a.variant, b.variant),
                          order_of(a.architecture, b.architecture), order_of(a.library, b.library)};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return 0;
}

void study_fit(struct study *study)
{
    struct profiles *profiles = &study->profiles;
    for (size_t i = 0; i < study->timings.count; i++) {
        const struct profile_key key = study->timings.items[i].key;
        size_t p = 0;
        while (p < profiles->count && !profile_key_equal(profiles->items[p].key, key)) {
            p++;
        }
        if (p == profiles->count) {
            *LIST_PUSH(study->arena, profiles) = (struct kernel_profile){.key = key};
        }
    }
    qsort(profiles->items, profiles->count, sizeof *profiles->items, compare_profiles);
    *profiles = fit_without(study, NOTHING, true);
    for (size_t i = 0; i < study->timings.count; i++) {
        struct timing *timing = &study->timings.items[i];
        timing->predicted_s = predict_s(timing, profiles);
        timing->without_gpu_s = NAN;
        for (int basis = 0; basis < BASIS_COUNT; basis++) {
            timing->left_out_s[basis] = NAN;
        }
    }
}

static bool has_profile(const struct profiles *profiles, struct profile_key key)
{
    const struct kernel_profile wanted = {.key = key};
    return profiles->count > 0 &&
           bsearch(&wanted, profiles->items, profiles->count, sizeof wanted, compare_profiles);
}

static void leave_out(struct study *study, struct omission omission, enum kernel_basis basis)
{
    const struct profiles profiles = fit_without(study, omission, false);
    for (size_t i = 0; i < study->timings.count; i++) {
        struct timing *timing = &study->timings.items[i];
        if (!is_omitted(study, i, omission)) {
            continue;
        }
        const double predicted_s = predict_s(timing, &profiles);
        if (basis == BASIS_SIBLING) {
            timing->without_gpu_s = predicted_s;
        }
        if (basis == BASIS_INHERITED || has_profile(&profiles, timing->key)) {
            timing->left_out_s[basis] = predicted_s;
        }
    }
}

void study_leave_out(struct study *study)
{
    for (int fold = 0; fold < FOLDS; fold++) {
        leave_out(study, (struct omission){fold, NULL, UNSET}, BASIS_TIMED);
    }
    for (size_t i = 0; i < study->accelerators.count; i++) {
        leave_out(study, (struct omission){UNSET, study->accelerators.items[i], UNSET},
                  BASIS_SIBLING);
    }
    for (int architecture = 0; architecture < ARCHITECTURE_COUNT; architecture++) {
        leave_out(study, (struct omission){UNSET, NULL, architecture}, BASIS_INHERITED);
    }
}
