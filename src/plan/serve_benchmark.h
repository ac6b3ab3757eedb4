/* What a deployment should give under a measured benchmark's load. */
#ifndef RIDGE_PLAN_SERVE_BENCHMARK_H
#define RIDGE_PLAN_SERVE_BENCHMARK_H

#include "check/serving_rules.h"
#include "plan/serve_spec.h"

/* The measured figures and the load that they show, with nothing expected yet. */
struct serving_comparison serve_benchmark_read(struct arena *arena,
                                               const struct serving_run *measured);

/*
 * For a comparison with no obstacle, adds what is expected or else an obstacle. Of the spec's load
 * only the prefix hit rate counts. Fails only on bad input.
 */
bool serve_benchmark_expect(struct arena *arena, struct serve_spec spec,
                            struct serving_comparison *comparison, struct error *error);

#endif
