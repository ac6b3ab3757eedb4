/* The deployment behind serving benchmarks, from the flags of `ridge check`. */
#ifndef RIDGE_COMMANDS_CHECK_SERVING_OPTIONS_H
#define RIDGE_COMMANDS_CHECK_SERVING_OPTIONS_H

#include "check/serving_rules.h"
#include "commands/cluster_options.h"

extern const struct option_group SERVING_CHECK_OPTIONS;

/* Holds each run against that deployment. Fails only on a bad flag. */
bool serving_compare(struct run *run, const struct hardware_choice *hardware,
                     const struct serving_runs *runs, struct serving_comparisons *out);

#endif
