/* What answers with several outcomes share. */
#ifndef RIDGE_COMMANDS_TRAIN_ROWS_H
#define RIDGE_COMMANDS_TRAIN_ROWS_H

#include "commands/train/run_report.h"

/* `efficiency` may be NAN. */
struct item *report_outcome_row(struct run *run, struct item *table, const struct train_spec *spec,
                                const struct outcome *outcome, double efficiency);
/* A line through the outcomes that run of each accelerator, by which they must be grouped. */
void chart_cost_against_days(struct run *run, const struct outcomes *outcomes);
/* In place of the other charts, when nothing runs. */
void chart_memory_needed(struct run *run, const struct outcomes *outcomes);
/* Names the accelerators whose default framework or precision is not that of the one `shown`. */
void note_other_software(struct run *run, const struct outcomes *outcomes,
                         const struct outcome *shown);
/* Against the deadline and the budget: "ok", "too slow" and so on. */
const char *outcome_verdict(const struct outcome *outcome);

#endif
