#include "fuzz/fuzz.h"

#include "model/load.h"
#include "ops/flops.h"

#include <stdlib.h>

enum { CONTEXT_TOKENS = 5000, MOST_LAYERS = 9 };

static void check(const struct model *model)
{
    const double active = model_active_parameters(model);
    const double figures[] = {active,
                              model_parameters(model) - active,
                              model_weight_bytes(model),
                              forward_flops_per_token(model, CONTEXT_TOKENS),
                              model_cache_bytes(model, DTYPE_FP8, CONTEXT_TOKENS),
                              model->vision_parameters};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (!isfinite(figures[i]) || figures[i] < 0) {
            abort();
        }
    }
}

/* Reads the config as it stands, then under shape flags. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_new();
    struct memory_file file = {"model.json", (const char *)data, size};
    const struct files files = {.items = &file, .count = 1};
    struct model_request request = {file.path, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET,
                                    UNSET,     UNSET, UNSET, UNSET, UNSET, UNSET};
    struct model model;
    struct error error;
    if (model_load(arena, &files, &request, &model, &error)) {
        check(&model);
        request.layers = 1 + (int)(size % MOST_LAYERS);
        request.ffn = size % 2 ? MAX_FFN : UNSET;
        request.experts = size % 3 ? UNSET : 4;
        request.heads = size % 5 ? UNSET : 2;
        if (model_load(arena, &files, &request, &model, &error)) {
            check(&model);
        }
    }
    arena_free(arena);
    return 0;
}
