/* A whole run as parts of a report. */
#ifndef RIDGE_COMMANDS_TRAIN_RUN_REPORT_H
#define RIDGE_COMMANDS_TRAIN_RUN_REPORT_H

#include "commands/train_report.h"
#include "plan/train.h"

/* The plan's figures, then the bottleneck, days and bill. */
void report_outcome(struct run *run, struct item *parent, const struct train_spec *spec,
                    const struct outcome *outcome, enum placing placing);
/* Failures, checkpoints and the data feed. */
void report_goodput(struct item *parent, const struct train_spec *spec,
                    const struct outcome *outcome, enum placing placing);
/* The section that shows people the job, the hardware, the prices and every default. */
void report_given(struct run *run, const struct train_spec *spec, const struct outcome *outcome,
                  bool shows_hardware);

/* "256 x h100-sxm" */
const char *outcome_size(struct arena *arena, const struct outcome *outcome);
/* "37 days (33 to 49 days) for 1T tokens, at $670,458", or the step time if the run has no length.
 */
const char *outcome_result(struct arena *arena, const struct train_spec *spec,
                           const struct outcome *outcome);
/* Says which target is missed or only just met, or what would let a run outlast its failures. */
void summarise_shortfall(struct run *run, const struct train_result *result);

#endif
