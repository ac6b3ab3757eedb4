/*
 * One scheduler with its batch and its cache: a replica, or one of a pipeline's batches.
 *
 * No step visits the decoding sequences. They wait in a heap by the step that ends them, and the
 * steps between two events, which differ only in their context, are summed in closed form.
 */
#ifndef RIDGE_SERVE_SIM_ENGINE_H
#define RIDGE_SERVE_SIM_ENGINE_H

#include "serve/sim_state.h"

struct engine_spec engine_spec_of(struct arena *arena, const struct replica *replica,
                                  enum role role);

/* Queues a sequence, and ends a leap at the next step if the sequence might start there. */
void engine_accept(struct engine *engine, struct sequence *sequence, double now_s);
/* On an idle engine: schedules the next leap, if there is work. */
void engine_start(struct engine *engine, double now_s);
/* On a busy engine: makes the rest of its leap this much later. */
void engine_delay(struct engine *engine, double delay_s);
/* At `end_s`: appends the sequences that the engine is done with, and leaves it idle. */
void engine_finish(struct engine *engine, struct queue *done);

#endif
