/* How a training stack carries operations out. */
#ifndef RIDGE_TRAIN_FEATURES_H
#define RIDGE_TRAIN_FEATURES_H

#include "ops/lower.h"
#include "stack/software.h"
#include "train/tuning.h"

struct op_features training_features(const struct model *model, const struct software *software,
                                     const struct train_constants *constants);

#endif
