/* A serving benchmark is at fault only if it is slower than the model's error can explain. */
#ifndef RIDGE_CHECK_SERVING_RULES_H
#define RIDGE_CHECK_SERVING_RULES_H

#include "check/finding.h"

enum serving_figure {
    SERVING_TPOT,
    SERVING_TTFT,
    SERVING_THROUGHPUT,
    SERVING_TPOT_P99,
    SERVING_TTFT_P99,
    SERVING_FIGURES
};

/* What is not known is NAN. */
struct compared_figure {
    double measured;
    double expected;
    double low; /* the 80% range of what is expected */
    double high;
};

struct serving_comparison {
    const struct serving_run *measured;
    const char *obstacle;   /* why nothing is expected, to follow "as"; else NULL */
    const char *load;       /* in words; NULL if the output does not show it */
    const char *deployment; /* these two come with an expectation */
    const char *bottleneck;
    double users;          /* that the expectation assumes; NAN at a rate */
    double mean_in_flight; /* measured, by Little's law */
    struct compared_figure figures[SERVING_FIGURES];
};

struct serving_comparisons LIST_OF(struct serving_comparison);

void serving_judge(struct judgement *judgement, const struct serving_comparisons *comparisons);

#endif
