/* What a step moves between GPUs. */
#ifndef RIDGE_SERVE_EXCHANGE_H
#define RIDGE_SERVE_EXCHANGE_H

#include "serve/deployment.h"
#include "serve/step_time.h"

/* The last all-reduce that was timed: nearly all of a step's are of one size. */
struct tensor_sum {
    double bytes;
    double time_s;
};

/* Of the transfers among a layer's operations, for `layers` of them. */
void add_tensor_sums(const struct replica *replica, const struct op_list *ops, double layers,
                     struct tensor_sum *last, struct step_time *time);
/* Of the transfer among the head's. */
void add_logit_gather(const struct replica *replica, const struct op_list *ops,
                      struct step_time *time);
/* Tokens on their way to experts and back, and the hops between stages. */
void add_exchanges(const struct replica *replica, double rank_tokens, struct step_time *time);

#endif
