/* The command that runs a layout under its framework. docs/jobs.md names the versions. */
#ifndef RIDGE_LAUNCH_TRAIN_LAUNCH_H
#define RIDGE_LAUNCH_TRAIN_LAUNCH_H

#include "launch/train/command.h"
#include "train/layout.h"

struct launch launch_of(struct arena *arena, const struct job *job, const struct layout *layout,
                        const struct launch_settings *settings);

#endif
