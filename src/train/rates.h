/* The rates that kernels reach inside a training step, which a benchmark of one kernel flatters. */
#ifndef RIDGE_TRAIN_RATES_H
#define RIDGE_TRAIN_RATES_H

#include "perf/kernel.h"
#include "stack/software.h"
#include "train/tuning.h"

struct device step_device(const struct cluster *cluster, const struct software *software,
                          const struct train_constants *tuning, const struct constants *constants);

#endif
