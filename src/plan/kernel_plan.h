/* One kernel on one accelerator: its time with a range, what is saturated, and its roofline. */
#ifndef RIDGE_PLAN_KERNEL_PLAN_H
#define RIDGE_PLAN_KERNEL_PLAN_H

#include "perf/kernel.h"
#include "plan/range.h"

enum kernel_bound { BOUND_ARITHMETIC, BOUND_MEMORY, BOUND_LAUNCH, BOUND_OVERHEAD };

/* How near the timings behind a prediction are. Each has its own range. */
enum kernel_basis {
    BASIS_TIMED,     /* of this accelerator, library and format */
    BASIS_SIBLING,   /* of another part of its architecture */
    BASIS_INHERITED, /* of another architecture, library or format, or none */
    BASIS_COUNT
};

/* In the order of their enums. */
extern const char *const KERNEL_BOUND_NAMES[];
extern const char *const KERNEL_BASIS_NAMES[BASIS_COUNT];

struct kernel_result {
    struct kernel_time time;
    struct spread spread; /* of the time, cut at limit_s */
    double flops;
    double limit_s; /* the roofline, at data-sheet rates */
    enum kernel_bound bound;
    enum kernel_basis basis;
    const struct kernel_profile *profile;
};

struct kernel_result kernel_plan(const struct cluster *cluster, const struct constants *constants,
                                 enum kernel_library library, const struct kernel *kernel);

#endif
