/* Where an engine step's time goes. */
#ifndef RIDGE_SERVE_STEP_TIME_H
#define RIDGE_SERVE_STEP_TIME_H

#include "ops/op.h"

enum step_part {
    PART_WEIGHT_READS,
    PART_CACHE_READS,
    PART_ARITHMETIC,
    PART_LINKS,
    PART_SMALL_KERNELS, /* norms, activations, routing, and the floor under every kernel */
    PART_HOST,          /* the GPU waits for the engine's scheduler or its launches */
    PART_COUNT
};

/* The same time twice: by what limits it, and by what it is for. */
struct step_time {
    double parts_s[PART_COUNT];
    double roles_s[ROLE_COUNT];
};

static inline void step_charge(struct step_time *time, enum step_part part, enum op_role role,
                               double time_s)
{
    time->parts_s[part] += time_s;
    time->roles_s[role] += time_s;
}

double step_total_s(const struct step_time *time);
void step_add(struct step_time *sum, const struct step_time *time, double times);

#endif
