/* The flags that say what a training job runs and reads. */
#ifndef RIDGE_COMMANDS_EMIT_PROGRAM_H
#define RIDGE_COMMANDS_EMIT_PROGRAM_H

#include "commands/command.h"
#include "launch/train/launch.h"

extern const struct option_group PROGRAM_OPTIONS;

/* With no checkpoints, and the steps that --tokens asks for. `job` may be NULL. */
struct launch_settings launch_settings_read(struct run *run, const struct job *job);

#endif
