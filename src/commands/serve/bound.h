/* The answer for a chip that keeps its weights in SRAM. */
#ifndef RIDGE_COMMANDS_SERVE_BOUND_H
#define RIDGE_COMMANDS_SERVE_BOUND_H

#include "commands/command.h"
#include "plan/serve_result.h"

void bound_summarise(struct run *run, const struct serve_result *service);
void bound_report(struct run *run, struct item *parent, const struct serve_result *service);

#endif
