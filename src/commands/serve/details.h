/* The layout's flags, the engine's command, cold starts, the runners-up and the frontier. */
#ifndef RIDGE_COMMANDS_SERVE_DETAILS_H
#define RIDGE_COMMANDS_SERVE_DETAILS_H

#include "commands/command.h"
#include "plan/serve_result.h"
#include "report/chart.h"

/* The flags that fix it, as the object "layout" and as a line. */
void service_report_layout(struct run *run, struct item *parent,
                           const struct serve_result *service);
void service_report_commands(struct run *run, struct item *parent,
                             const struct serve_result *service);
void service_report_cold_starts(struct item *parent, const struct serve_result *service);
void service_report_runners_up(struct run *run, struct item *parent,
                               const struct serve_result *service);

struct chart *serve_frontier_chart(struct item *parent);
void service_report_frontier(struct run *run, struct item *parent, struct chart *chart,
                             const struct serve_result *service, bool shows_ranges);

#endif
