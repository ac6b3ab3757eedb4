/* The best of several services. */
#ifndef RIDGE_PLAN_SERVE_COMPARE_H
#define RIDGE_PLAN_SERVE_COMPARE_H

#include "plan/serve_result.h"

static inline bool serve_is_predicted_to_succeed(const struct serve_result *result)
{
    return !result->is_bound && serve_succeeds(result);
}

/* One that serves comes first, then the one on fewer GPUs, then the faster. Ties keep their order.
 */
void serve_sort_best_first(struct serve_results *results);
const struct serve_result *serve_best_of(const struct serve_results *results);

/* For an output token, of those that serve. NULL unless two or more have a price. */
const struct serve_result *serve_cheapest_of(const struct serve_results *results);

#endif
