/* Which algorithms the collective library has: catalog/stacks/collective/. */
#ifndef RIDGE_STACK_NCCL_H
#define RIDGE_STACK_NCCL_H

#include "stack/preset.h"

#define NCCL_FEATURES(X)                                                                           \
    X(bool, has_nvls, SWITCH_NAMES)                                                                \
    X(bool, has_pat, SWITCH_NAMES)

struct nccl_features {
    NCCL_FEATURES(FEATURE_MEMBER)
};

struct nccl_features nccl_resolve(const struct cluster *cluster);

#endif
