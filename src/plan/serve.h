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
#include "serve/frontier.h"

/* Fails only on bad input: a service that does not fit or misses its targets is a result. */
bool plan_serve(struct arena *arena, const struct serve_spec *spec, struct serve_result *out,
                struct error *error);

/* The search that plan_serve() runs, for trying a changed spec in closed form. */
struct serve_search serve_search_of(struct arena *arena, const struct serve_spec *spec);

/* Of closed loops, whatever the load was. It points into `result`. */
struct frontier serve_frontier_of(struct arena *arena, const struct serve_result *result);

#endif
