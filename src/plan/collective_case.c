#include "plan/collective_case.h"

struct situation case_situation(const struct collective_case *asked)
{
    return (struct situation){
        .cluster = asked->cluster, .gpus = asked->group.ranks, .message_bytes = asked->bytes};
}

struct spread collective_time_spread(const struct collective_case *asked,
                                     const struct collective_estimate *estimate)
{
    const struct situation situation = case_situation(asked);
    struct spread spread = uncertainty_of(FIGURE_COLLECTIVE_TIME, &situation);
    if (spread.low * estimate->time_s < estimate->bound_s) {
        spread.low = estimate->bound_s / estimate->time_s;
    }
    return spread;
}
