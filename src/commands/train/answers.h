/* The report of each kind of result of `ridge train`. */
#ifndef RIDGE_COMMANDS_TRAIN_ANSWERS_H
#define RIDGE_COMMANDS_TRAIN_ANSWERS_H

#include "commands/command.h"
#include "plan/train.h"

/* Fails if --emit cannot write the job. */
bool answer_one(struct run *run, const struct train_result *result);
void answer_sweep(struct run *run, const struct train_result *result);
void answer_ranking(struct run *run, const struct train_result *result);

#endif
