/* The times of steps that only decode, kept as a line over the context for each batch size. */
#ifndef RIDGE_SERVE_SIM_DECODE_H
#define RIDGE_SERVE_SIM_DECODE_H

#include "serve/step.h"

/* Contexts are summed over the batch. */
struct decode_line {
    double least_tokens; /* between which it holds */
    double most_tokens;
    double base_s;
    double token_s;
};

/* Batch sizes that are this far apart share an entry. */
enum { DECODE_LINES = 1024 };

struct decode_lines {
    struct step_table *steps;
    int sequences[DECODE_LINES]; /* 0 for an empty entry */
    struct decode_line lines[DECODE_LINES];
};

/* A line that gives the time of all the steps between these contexts. */
struct decode_line decode_line_of(struct decode_lines *memo, int sequences, double first_tokens,
                                  double last_tokens);

#endif
