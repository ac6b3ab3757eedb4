/* The flags of --emit. */
#ifndef RIDGE_COMMANDS_EMIT_FLAGS_H
#define RIDGE_COMMANDS_EMIT_FLAGS_H

#include "commands/command.h"
#include "launch/job_file.h"

extern const struct option_group EMIT_OPTIONS;
extern const struct option_group EMIT_TRAINING_OPTIONS;
extern const struct option_group EMIT_PARTITION_OPTIONS; /* unless the command has its own */
extern const struct option_group EMIT_SERVING_OPTIONS;
extern const struct option_group ACCEPTANCE_OPTIONS;

struct job_spec emit_flags_read(struct run *run);

#endif
