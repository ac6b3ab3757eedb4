/*
 * What one block costs one GPU for one micro-batch. This depends on the micro-batch, tp, cp, ep and
 * sequence parallelism, so a search works it out once for all pipelines and shardings.
 */
#ifndef RIDGE_TRAIN_BLOCK_COST_H
#define RIDGE_TRAIN_BLOCK_COST_H

#include "train/block.h"

struct block_time {
    double part_s[BLOCK_TIME_PARTS];
    double total_s;
    double forward_s;
    double paired_s; /* traffic beyond the total, which only another micro-batch's passes hide */
    double role_s[KERNEL_ROLES]; /* recomputation included */
};

struct block_cost {
    struct block_time time[RECOMPUTE_COUNT];
    struct block_memory memory[RECOMPUTE_COUNT];
};

void block_cost_of(const struct slice *slice, const struct block *block, struct block_cost *cost);

#endif
