/* Judges one run of nccl-tests. */
#ifndef RIDGE_CHECK_ASSESS_H
#define RIDGE_CHECK_ASSESS_H

#include "check/assessment.h"

struct assessment assess_run(struct yardsticks *yardsticks, const struct promise *promise,
                             const struct nccl_run *run);

#endif
