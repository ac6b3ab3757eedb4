/*
 * Plans an inference service.
 *
 *     struct serve_spec spec = serve_spec_open(&model, &cluster, catalog, constants);
 *     spec.load = serve_uniform_load(LOAD_CONCURRENCY, 64, 1024, 256);
 *     if (plan_serve(arena, &spec, &result, error)) {
 *         const double slowest_tpot_s = result.state.tpot_s * result.spreads.tpot.high;
 */
#ifndef RIDGE_PLAN_SERVE_H
#define RIDGE_PLAN_SERVE_H

#include "plan/serve_result.h"

/* Fails only on bad input: a service that does not fit or misses its targets is a result. */
bool plan_serve(struct arena *arena, const struct serve_spec *spec, struct serve_result *out,
                struct error *error);

/* The search that plan_serve() runs, for trying a changed spec in closed form. */
struct serve_search serve_search_of(struct arena *arena, const struct serve_spec *spec);

struct serve_advice {
    const char *change; /* "--kv-dtype fp8", "A larger deployment"; NULL if none helps */
    struct serve_candidate candidate; /* what it gives at the peak */
    double gain; /* in GPUs, TPOT or throughput: whichever the spec left open */
};

/* The one change that helps most. `result` is not a bound. */
struct serve_advice serve_advice_of(struct arena *arena, const struct serve_result *result);

/* One that serves comes first, then the one on fewer GPUs, then the faster. Ties stay in order. */
void serve_sort_best_first(struct serve_results *results);
const struct serve_result *serve_best_of(const struct serve_results *results);
/* For an output token, of those that serve. NULL unless two or more have a price. */
const struct serve_result *serve_cheapest_of(const struct serve_results *results);

#endif
