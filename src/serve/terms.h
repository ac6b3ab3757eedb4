/* The terms of a step. Each adds one GPU's time, over all the model's layers, to `time`. */
#ifndef RIDGE_SERVE_TERMS_H
#define RIDGE_SERVE_TERMS_H

#include "serve/deployment.h"
#include "serve/step_time.h"

/* Projections, dense MLPs, norms and all transfers, for the tokens of one attention rank. */
void add_dense_term(const struct replica *replica, double rank_tokens, struct step_time *time);
/* Routed experts, for the tokens of all attention ranks. */
void add_expert_term(const struct replica *replica, double tokens, struct step_time *time);
/* The output head and sampling, for one attention rank. */
void add_logits_term(const struct replica *replica, double rows, struct step_time *time);
/* Attention and recurrences, for one attention rank's prompts or its decoding sequences. */
void add_mixing_term(const struct replica *replica, double rank_tokens, struct key_span span,
                     struct step_time *time);

#endif
