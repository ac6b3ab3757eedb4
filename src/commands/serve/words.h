/* An answer in words. */
#ifndef RIDGE_COMMANDS_SERVE_WORDS_H
#define RIDGE_COMMANDS_SERVE_WORDS_H

#include "commands/command.h"
#include "plan/serve_advice.h"

/* "8 x h100-sxm", without the spares. */
const char *service_size(struct arena *arena, const struct serve_result *service);
/* "16 users" */
const char *serve_load_text(struct arena *arena, const struct load *load);
/* A sentence: what is saturated, and what waits. */
const char *service_bottleneck_detail(struct arena *arena, const struct serve_result *service);
void service_summarise(struct run *run, const struct serve_result *service);
/* Warns if a target is met only within the error of the prediction. */
void service_note_margin(struct run *run, const struct serve_result *service);
/* A sentence, or NULL if no change helps. */
const char *service_advice_text(struct arena *arena, const struct serve_result *service,
                                const struct serve_advice *advice);

#endif
