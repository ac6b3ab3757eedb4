/* The inverse questions: which size of cluster meets a deadline or a budget, or just fits. */
#ifndef RIDGE_PLAN_TRAIN_SIZING_H
#define RIDGE_PLAN_TRAIN_SIZING_H

#include "plan/train_outcome.h"

struct sizing {
    struct outcomes tried; /* the sizes that run, smallest first */
    struct outcome chosen; /* failing a yes, the nearest; or else the first refusal */
};

/* `shows_neighbours` also plans the sizes around the answer, which takes longer. */
struct sizing size_cluster(struct arena *arena, const struct train_spec *spec,
                           const struct cluster *cluster, bool shows_neighbours);

#endif
