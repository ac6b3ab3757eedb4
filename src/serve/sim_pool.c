#include "serve/sim_pool.h"

/* In a larger pool, the router weighs this many engines for each request. */
enum { MOST_WEIGHED = 64, MOST_PREFIX_BLOCKS = 1 << 24 };
/* Routing by prefix gives way once an engine has this much more than the least loaded. */
static const double TOLERATED_LOAD_RATIO = 1.5;
static const double TOLERATED_EXTRA_LOAD = 8;

/* Replies pass through the same cache, and push prompts out of it. */
static int prefix_blocks_of(const struct engine_spec *spec, const struct load *load,
                            int block_tokens)
{
    const struct memory_plan *memory = &spec->replica->memory;
    const double written = load->input_tokens * (1 - load->prefix_hit_rate) + 1;
    const double prompt_share =
        spec->role == ROLE_PREFILL ? 1 : written / (written + load->output_tokens);
    const double cache_bytes = spec->blocks * memory->block_bytes * prompt_share;
    return (int)min_of(cache_bytes / cache_shape_bytes(&memory->shape, block_tokens),
                       MOST_PREFIX_BLOCKS);
}

struct engine_pool *engine_pool_new(struct arena *arena, const struct pool *pool, enum role role,
                                    const struct load *load, const struct traffic *traffic,
                                    struct sim_ledger *ledger)
{
    const int count = pool->replicas * pool->replica.layout.pp;
    struct engine_pool *out = ARENA_NEW(arena, struct engine_pool);
    *out = (struct engine_pool){
        .spec = engine_spec_of(arena, &pool->replica, role),
        .engines = ARENA_ARRAY(arena, struct engine, (size_t)count),
        .count = count,
        .routing = (enum routing)traffic->routing,
        .random = {~traffic->seed - role},
    };
    struct engine_spec *spec = &out->spec;
    struct prefix_cache prefixes = {arena, traffic->hash_block_tokens};
    spec->random = &out->random;
    spec->ledger = ledger;
    spec->prefix_hit_rate = load->prefix_hit_rate;
    if (traffic->hash_block_tokens > 0 && role != ROLE_DECODE) {
        spec->trace = traffic->trace;
        prefixes.most_blocks = prefix_blocks_of(spec, load, traffic->hash_block_tokens);
    }
    for (int i = 0; i < count; i++) {
        out->engines[i] = (struct engine){.spec = spec, .prefixes = prefixes, .end_s = NAN};
    }
    return out;
}

static struct engine *engine_in_turn(const struct engine_pool *pool, int offset)
{
    const int index = pool->turn + offset;
    return &pool->engines[index < pool->count ? index : index - pool->count];
}

/* One that has yet to decode counts for more, as a new prompt would wait behind it. */
static int load_of(const struct engine *engine)
{
    enum { PROMPT_WEIGHT = 4 };
    const int decoding = (int)engine->decoding.count;
    return decoding + PROMPT_WEIGHT * (engine->requests - decoding);
}

static struct engine *least_loaded(const struct engine_pool *pool)
{
    struct engine *best = engine_in_turn(pool, 0);
    for (int i = 1; i < min_int(pool->count, MOST_WEIGHED); i++) {
        struct engine *engine = engine_in_turn(pool, i);
        best = load_of(engine) < load_of(best) ? engine : best;
    }
    return best;
}

static struct engine *longest_prefix(const struct engine_pool *pool, const struct request *request)
{
    struct engine *best = least_loaded(pool);
    const double tolerated = TOLERATED_LOAD_RATIO * load_of(best) + TOLERATED_EXTRA_LOAD;
    int most_tokens = prefix_cached_tokens(&best->prefixes, pool->spec.trace, request);
    for (int i = 0; i < pool->count; i++) {
        struct engine *engine = &pool->engines[i];
        const int tokens = prefix_cached_tokens(&engine->prefixes, pool->spec.trace, request);
        if (tokens > most_tokens && load_of(engine) <= tolerated) {
            most_tokens = tokens;
            best = engine;
        }
    }
    return best;
}

struct engine *engine_pool_route(struct engine_pool *pool, const struct request *request)
{
    if (pool->count == 1) {
        return pool->engines;
    }
    const bool is_sampled = pool->count > MOST_WEIGHED && pool->routing != ROUTE_ROUND_ROBIN;
    pool->turn = is_sampled || pool->routing == ROUTE_RANDOM
                     ? random_below(&pool->random, pool->count)
                     : (pool->turn + 1) % pool->count;
    if (pool->routing == ROUTE_ROUND_ROBIN || pool->routing == ROUTE_RANDOM) {
        return engine_in_turn(pool, 0);
    }
    return pool->routing == ROUTE_PREFIX && pool->spec.trace ? longest_prefix(pool, request)
                                                             : least_loaded(pool);
}
