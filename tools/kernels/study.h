/* Fits the kernel profiles to timings, and predicts each timing by fits that left it out. */
#ifndef RIDGE_TOOLS_KERNELS_STUDY_H
#define RIDGE_TOOLS_KERNELS_STUDY_H

#include "base/error.h"
#include "base/list.h"
#include "plan/kernel_plan.h"

enum { MAX_BOUNDS = 24 };

struct bound {
    const char *name;
    size_t offset; /* in struct kernel_profile */
    double prior;
    double min;
    double max;
};

struct bounds {
    struct bound items[MAX_BOUNDS];
    size_t count;
};

struct timing {
    const char *source;
    const char *accelerator;
    int compute_capability;
    struct device device;
    struct kernel kernel;
    struct profile_key key;
    double measured_s;
    bool is_fitted; /* false in a table that is only scored */
    /* By the whole fit; then without its shape, its GPU (if a sibling is left) or its architecture.
     */
    double predicted_s;
    double left_out_s[BASIS_COUNT];
    double without_gpu_s;
};

struct profiles LIST_OF(struct kernel_profile);

struct study {
    struct arena *arena;
    struct bounds bounds[PROFILED_KINDS];
    struct timings LIST_OF(struct timing) timings;
    struct text_list accelerators;
    struct profiles profiles;
};

static inline double *profile_constant(struct kernel_profile *profile, const struct bound *bound)
{
    return (double *)((char *)profile + bound->offset);
}

bool read_bounds(struct study *study, const char *catalog, struct error *error);
bool read_timings(struct study *study, const char *path, bool is_fitted, struct error *error);

void study_fit(struct study *study);
void study_leave_out(struct study *study);

void print_scores(const struct study *study);
bool write_profiles(const struct study *study, const char *catalog, struct error *error);
bool write_ranges(const struct study *study, const char *catalog, struct error *error);

#endif
