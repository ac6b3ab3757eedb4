/* --emit: an answer as a file that is ready to submit. */
#ifndef RIDGE_COMMANDS_EMIT_EMIT_H
#define RIDGE_COMMANDS_EMIT_EMIT_H

#include "commands/emit/check.h"

/* These do nothing without --emit. Where the plan cannot run, they say so and write no file. */
bool emit_job(struct run *run, const struct job_target *target);
bool emit_service(struct run *run, const struct serve_result *service);
/* Says in the report that there is no file, and `why`. */
void emit_nothing(struct run *run, const char *why);

#endif
