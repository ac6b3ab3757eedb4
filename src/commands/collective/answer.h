/* The parts of the report that describe a collective. */
#ifndef RIDGE_COMMANDS_COLLECTIVE_ANSWER_H
#define RIDGE_COMMANDS_COLLECTIVE_ANSWER_H

#include "commands/command.h"
#include "commands/uncertainty.h"
#include "plan/collective_case.h"

/* The whole report for one case that can run. */
void collective_report_one(struct run *run, const struct collective_case *asked);
/* A table. Cases with the same cluster and group are neighbours, `sizes` of them in a row. */
void collective_report_many(struct run *run, const struct collective_cases *cases, size_t sizes);

/* Bus bandwidth against size, with a curve for each run of `sizes` cases. */
void collective_chart(struct run *run, const struct collective_case *cases, size_t count,
                      size_t sizes);

#endif
