/* From observations to findings: every rule, in order. */
#ifndef RIDGE_CHECK_CLUSTER_RULES_H
#define RIDGE_CHECK_CLUSTER_RULES_H

#include "check/checkup.h"

/* `judgement` holds the inputs, and any findings on serving benchmarks. */
const struct checkup *check_cluster(struct judgement judgement, const struct constants *constants);

#endif
