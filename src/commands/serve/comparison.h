/* Several accelerators or sizes, side by side. */
#ifndef RIDGE_COMMANDS_SERVE_COMPARISON_H
#define RIDGE_COMMANDS_SERVE_COMPARISON_H

#include "commands/cluster_options.h"
#include "plan/serve_result.h"

/* A table, and the best of them. May reorder them. */
void serve_report_comparison(struct run *run, const struct hardware_choice *hardware,
                             struct serve_results *services);

#endif
