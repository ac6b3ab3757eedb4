/* Refuses what a job file could not hold, or would leave out. */
#ifndef RIDGE_COMMANDS_EMIT_CHECK_H
#define RIDGE_COMMANDS_EMIT_CHECK_H

#include "commands/emit/flags.h"

enum emit_source { EMIT_FROM_TRAIN, EMIT_FROM_SERVE, EMIT_FROM_PLACE };

/*
 * Fails if this command cannot write that kind of file, if a flag would have no effect on it, or
 * if there are several answers. Call it before emit_job() or emit_service().
 */
bool emit_check(struct run *run, enum emit_source source, bool is_sweep);

/* What a training job cannot take on this target. */
bool emit_check_training(struct run *run, const struct job_spec *spec,
                         const struct job_target *target);
/* Fails unless the text is valid UTF-8, as YAML must be. */
bool emit_require_text(struct run *run, const char *option, const char *text);

#endif
