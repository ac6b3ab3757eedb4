/* Where a GPU's memory goes, and what its cache holds. */
#ifndef RIDGE_COMMANDS_SERVE_MEMORY_H
#define RIDGE_COMMANDS_SERVE_MEMORY_H

#include "commands/command.h"
#include "plan/serve_result.h"

void service_report_memory(struct run *run, struct item *parent,
                           const struct serve_result *service);
void service_report_contexts(struct item *parent, const struct serve_result *service);

#endif
