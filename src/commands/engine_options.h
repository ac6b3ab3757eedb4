/* --engine, --tp and the other flags that describe a service, shared by serve and check. */
#ifndef RIDGE_COMMANDS_ENGINE_OPTIONS_H
#define RIDGE_COMMANDS_ENGINE_OPTIONS_H

#include "commands/command.h"
#include "plan/serve_spec.h"

extern const struct option_group SERVE_ENGINE_OPTIONS;
extern const struct option_group SERVE_LAYOUT_OPTIONS;

/* Fills the spec's engine, layouts and prefill_gpus. */
bool engine_from_options(struct run *run, struct serve_spec *spec);

#endif
