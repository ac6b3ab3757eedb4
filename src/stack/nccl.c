#include "stack/nccl.h"

static const struct fact FEATURES[] = {NCCL_FEATURES(FEATURE_FACT)};

struct nccl_features nccl_resolve(const struct cluster *cluster)
{
    const struct preset preset = preset_builtin("collective", "nccl");
    const struct {
        NCCL_FEATURES(FEATURE_INT)
    } chosen = {NCCL_FEATURES(FEATURE_OPEN)};
    int values[] = {NCCL_FEATURES(FEATURE_CHOSEN)};
    struct scope scope;
    scope_init(&scope, cluster);
    preset_resolve(&preset, FEATURES, COUNT_OF(FEATURES), &scope, values);

    struct nccl_features out;
    const int *value = values;
    NCCL_FEATURES(FEATURE_STORE)
    return out;
}
