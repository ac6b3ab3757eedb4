#include "stack/engine.h"

const char *const SERVE_ENGINE_NAMES[] = {"vllm", "sglang", "trtllm", "generic", NULL};
static const char *const HOST_LOOP_NAMES[] = {"early-cpp", "cpp",          "lean-python",
                                              "python",    "early-python", NULL};
static const char *const LAUNCHER_NAMES[] = {"runtime", "compiled-python", "eager-python", NULL};
static const char *const LAYER_FUSION_NAMES[] = {"minimal", "partial", "usual", "extensive", NULL};
static const char *const KEY_REREADS_NAMES[] = {"none", "some", "many", NULL};
static const char *const SAMPLER_NAMES[] = {"in-place", "copying", "sorting", NULL};

static const struct fact FEATURES[] = {ENGINE_FEATURES(FEATURE_FACT)};

const struct engine_overrides ENGINE_OPEN = {ENGINE_FEATURES(FEATURE_OPEN)};

struct preset engine_preset(enum serve_engine engine)
{
    return preset_builtin("serve", SERVE_ENGINE_NAMES[engine]);
}

struct engine_features engine_resolve(enum serve_engine engine, struct engine_overrides chosen,
                                      struct scope *scope)
{
    const struct preset preset = engine_preset(engine);
    int values[] = {ENGINE_FEATURES(FEATURE_CHOSEN)};
    preset_resolve(&preset, FEATURES, COUNT_OF(FEATURES), scope, values);

    struct engine_features out;
    const int *value = values;
    ENGINE_FEATURES(FEATURE_STORE)
    return out;
}

enum serve_engine engine_default(struct scope *scope)
{
    return (enum serve_engine)preset_default("serve", SERVE_ENGINE_NAMES, scope);
}
