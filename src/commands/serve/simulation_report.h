/* What only a simulation can tell. */
#ifndef RIDGE_COMMANDS_SERVE_SIMULATION_REPORT_H
#define RIDGE_COMMANDS_SERVE_SIMULATION_REPORT_H

#include "commands/command.h"
#include "plan/serve_result.h"

/* These add nothing unless the service was simulated. */
void simulation_report_figures(struct run *run, struct item *parent,
                               const struct serve_result *service);
void simulation_report_details(struct run *run, struct item *parent,
                               const struct serve_result *service);

#endif
