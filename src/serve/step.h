/* The time of one engine step: a token for each decoding sequence, and a chunk of prompts. */
#ifndef RIDGE_SERVE_STEP_H
#define RIDGE_SERVE_STEP_H

#include "serve/deployment.h"
#include "serve/step_time.h"

/*
 * One batch, summed over the replica's attention ranks. A pipeline has `pp` such batches in
 * flight, which share the cache, and a step is one batch's way through all the stages.
 * Draft tokens are not counted here: the step adds them.
 */
struct step_work {
    double decode_sequences;
    double decode_context_tokens; /* summed over those sequences */
    double prefill_sequences;
    double prefill_tokens;
    double prefill_position_tokens; /* before the average one of them, in its own prompt */
};

/* A few microseconds a call. With the batch fixed it is nearly piecewise linear in the context. */
struct step_time step_time_of(const struct replica *replica, struct step_work work);

/* Remembers the costly terms of a replica's steps, for one thread. */
struct step_table;

/* `replica` must outlive it. */
struct step_table *step_table_new(struct arena *arena, const struct replica *replica);
/* The total of step_time_of() for whole counts, quickly, with decode attention interpolated. */
double step_table_s(struct step_table *table, struct step_work work);

struct decode_line {
    double first_step_s;
    double token_s; /* for each further token of context */
};

/* The steps that only decode, between these contexts, which are summed over the batch. */
struct decode_line step_table_line(struct step_table *table, double sequences, double first_tokens,
                                   double last_tokens);

#endif
