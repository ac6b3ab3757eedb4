/* The command that runs a training plan, as a part of a report. */
#ifndef RIDGE_COMMANDS_TRAIN_LAUNCH_REPORT_H
#define RIDGE_COMMANDS_TRAIN_LAUNCH_REPORT_H

#include "commands/command.h"
#include "plan/train_plan.h"

/* Adds "launch". Adds nothing for a plan that does not fit. */
void report_launch(struct run *run, struct item *parent, const struct train_plan *plan);

#endif
