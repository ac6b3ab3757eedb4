/* What an answer was given, defaults included. */
#ifndef RIDGE_COMMANDS_SERVE_GIVEN_H
#define RIDGE_COMMANDS_SERVE_GIVEN_H

#include "commands/command.h"
#include "plan/serve_result.h"

/* The model, hardware, load, engine and prices. */
void service_report_given(struct run *run, struct item *parent, const struct serve_result *service);

#endif
