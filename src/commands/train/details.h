/* The parts that only an answer of one size has. */
#ifndef RIDGE_COMMANDS_TRAIN_DETAILS_H
#define RIDGE_COMMANDS_TRAIN_DETAILS_H

#include "commands/train_report.h"
#include "plan/train.h"

void report_runners_up(struct run *run, struct item *parent, const struct train_plan *plan);
/* The flags of its layout, and of one with more room if memory is tight. */
void report_layout_flags(struct run *run, struct item *parent, const struct train_plan *plan);
void report_changes(struct run *run, struct item *parent, const struct train_result *result);
void report_fault_costs(struct run *run, struct item *parent, const struct fault_costs *costs);
void chart_pipeline(struct run *run, struct item *parent, const struct train_plan *plan);

#endif
