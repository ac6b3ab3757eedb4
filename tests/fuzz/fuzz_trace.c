#include "fuzz/fuzz.h"

#include "readers/traces/trace.h"

#include <stdlib.h>

static bool is_well_formed(const struct trace *trace)
{
    double last_s = 0;
    for (size_t i = 0; i < trace->requests.count; i++) {
        const struct request *request = &trace->requests.items[i];
        if (!(request->arrival_s >= last_s && isfinite(request->arrival_s)) ||
            request->input_tokens < 1 || request->output_tokens < 1 ||
            request->first_hash + request->hash_count > trace->hashes.count) {
            return false;
        }
        last_s = request->arrival_s;
    }
    return trace->requests.count > 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_new();
    struct memory_file file = {"trace", (const char *)data, size};
    const struct files files = {&file, 1, 1};
    const struct trace_hints hints = {UNSET, (int)(size % 3) - 1};
    struct trace trace;
    struct error error;
    if (trace_read(arena, &files, file.path, hints, NULL, &trace, &error) &&
        !is_well_formed(&trace)) {
        abort();
    }
    arena_free(arena);
    return 0;
}
