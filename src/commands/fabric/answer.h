/* The parts of `ridge fabric`. */
#ifndef RIDGE_COMMANDS_FABRIC_ANSWER_H
#define RIDGE_COMMANDS_FABRIC_ANSWER_H

#include "commands/train_report.h"
#include "plan/fabric_trial.h"

/* The figures of one design, alone or as a row of a table. */
void report_trial(struct run *run, struct item *parent, const struct fabric_trial *trial,
                  enum placing placing);
/* Says whether its times are extrapolated. */
void report_reach(struct run *run, struct item *parent, const struct fabric_workload *workload,
                  const struct fabric_trial *trial);
void summarise_design(struct run *run, const struct fabric_trial *trial);
void note_design(struct run *run, const struct fabric_design *design);
void report_comparison(struct run *run, const struct fabric_workload *workload,
                       const struct fabric_trials *trials);
void draw_fabric(struct run *run, const struct fabric_design *design);

#endif
