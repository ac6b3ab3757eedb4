/* The flags of a simulation, and the trace that one of them names. */
#ifndef RIDGE_COMMANDS_SERVE_SIMULATION_OPTIONS_H
#define RIDGE_COMMANDS_SERVE_SIMULATION_OPTIONS_H

#include "commands/command.h"
#include "plan/serve_spec.h"

extern const struct option_group SERVE_SIMULATION_OPTIONS;

/* Once the rest of `spec` is read. A trace replaces its load. */
bool simulation_from_options(struct run *run, struct serve_spec *spec);

#endif
