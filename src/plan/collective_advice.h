/* The one change that would speed a collective up most, found by trying each on the model. */
#ifndef RIDGE_PLAN_COLLECTIVE_ADVICE_H
#define RIDGE_PLAN_COLLECTIVE_ADVICE_H

#include "plan/collective_case.h"

/* A sentence: another setup if one helps, or else another collective. */
const char *collective_advice(struct arena *arena, const struct constants *constants,
                              const struct collective_case *asked,
                              const struct collective_estimate *estimate);

#endif
