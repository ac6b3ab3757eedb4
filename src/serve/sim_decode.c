#include "serve/sim_decode.h"

/* A new line is tried over this many times less and more context than was asked for. */
static const double REACH = 2;
static const double STRAIGHT_ERROR = 1e-4;
/* Gauss's two points: a line through them has the mean of a gentle curve over the whole range. */
static const double GAUSS_INSET = 0.2113;

static double step_s(struct step_table *steps, int sequences, double context_tokens)
{
    return step_table_s(steps, (struct step_work){sequences, context_tokens});
}

static struct decode_line line_through(struct step_table *steps, int sequences, double least_tokens,
                                       double most_tokens)
{
    const double least_s = step_s(steps, sequences, least_tokens);
    const double token_s =
        most_tokens > least_tokens
            ? (step_s(steps, sequences, most_tokens) - least_s) / (most_tokens - least_tokens)
            : 0;
    return (struct decode_line){least_tokens, most_tokens, least_s - token_s * least_tokens,
                                token_s};
}

struct decode_line decode_line_of(struct decode_lines *memo, int sequences, double first_tokens,
                                  double last_tokens)
{
    const int entry = sequences % DECODE_LINES;
    struct decode_line *line = &memo->lines[entry];
    if (memo->sequences[entry] == sequences && first_tokens >= line->least_tokens &&
        last_tokens <= line->most_tokens) {
        return *line;
    }
    const struct decode_line wide =
        line_through(memo->steps, sequences, first_tokens / REACH, last_tokens * REACH);
    const double exact_s = step_s(memo->steps, sequences, last_tokens);
    /* It bends where a sliding window fills, or where another limit takes over. */
    if (fabs(wide.base_s + wide.token_s * last_tokens - exact_s) > STRAIGHT_ERROR * exact_s) {
        const double inset = GAUSS_INSET * (last_tokens - first_tokens);
        return line_through(memo->steps, sequences, first_tokens + inset, last_tokens - inset);
    }
    memo->sequences[entry] = sequences;
    *line = wide;
    return wide;
}
