/* When each stage of a pipeline works: 1F1B, plain or interleaved, on even stages. */
#ifndef RIDGE_TRAIN_TIMELINE_H
#define RIDGE_TRAIN_TIMELINE_H

#include "train/step.h"

/* One micro-batch through one virtual stage. */
struct pipeline_pass {
    int stage;
    bool is_backward;
    double start_s;
    double end_s;
};

struct pipeline_passes LIST_OF(struct pipeline_pass);

/* As if the step had only so many micro-batches, a multiple of pp if `vpp` is above 1. */
struct pipeline_passes pipeline_timeline(struct arena *arena, const struct job *job,
                                         const struct step *step, int micro_batches, int vpp);

#endif
