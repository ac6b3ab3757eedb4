/* --storage, --gpu-mttf-hours and the other flags that turn training steps into a whole run. */
#ifndef RIDGE_COMMANDS_CHECKPOINT_OPTIONS_H
#define RIDGE_COMMANDS_CHECKPOINT_OPTIONS_H

#include "commands/command.h"
#include "train/run.h"

extern const struct option_group CHECKPOINT_OPTIONS;

/* `tokens` may be NAN. */
struct run_conditions run_conditions_read(struct run *run, const struct catalog *catalog,
                                          double tokens);

#endif
