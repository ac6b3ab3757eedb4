/* The blocks of earlier prompts that a cache still holds. The least recently used go first. */
#ifndef RIDGE_SERVE_SIM_PREFIX_H
#define RIDGE_SERVE_SIM_PREFIX_H

#include "readers/traces/trace.h"

struct prefix_block {
    uint64_t hash;
    int next_in_bucket; /* links are indexes, and 0 is none */
    int older;
    int newer;
};

/* Set the first three fields, and zero the rest. */
struct prefix_cache {
    struct arena *arena;
    int block_tokens;
    int most_blocks;
    struct LIST_OF(struct prefix_block) blocks; /* the first closes the ring by age */
    int *buckets;
    size_t bucket_count; /* a power of two */
};

/* Never the whole prompt, as its last token must be computed. */
int prefix_cached_tokens(const struct prefix_cache *cache, const struct trace *trace,
                         const struct request *request);
void prefix_remember(struct prefix_cache *cache, const struct trace *trace,
                     const struct request *request);

#endif
