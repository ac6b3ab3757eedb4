/* Serving benchmarks: expected against measured. */
#ifndef RIDGE_COMMANDS_CHECK_SERVING_REPORT_H
#define RIDGE_COMMANDS_CHECK_SERVING_REPORT_H

#include "check/serving_rules.h"
#include "commands/command.h"

void serving_report(struct run *run, const struct serving_comparisons *comparisons);

#endif
