/* The figures that every answer has. */
#ifndef RIDGE_COMMANDS_SERVE_FIGURES_H
#define RIDGE_COMMANDS_SERVE_FIGURES_H

#include "commands/command.h"
#include "plan/serve_result.h"

/* Alone, or as a row of `results`. */
void service_report_figures(struct run *run, struct item *parent,
                            const struct serve_result *service);

#endif
