/* The requests of a simulation, one after another. */
#ifndef RIDGE_SERVE_SIM_TRAFFIC_H
#define RIDGE_SERVE_SIM_TRAFFIC_H

#include "base/random.h"
#include "readers/traces/trace.h"
#include "serve/load.h"

enum routing { ROUTE_LEAST_LOADED, ROUTE_ROUND_ROBIN, ROUTE_RANDOM, ROUTE_PREFIX };

/* In the order of the enum, NULL-ended. */
extern const char *const ROUTING_NAMES[];

/* What a simulation needs to know beyond a load's means. */
struct traffic {
    const struct trace *trace; /* NULL for Poisson arrivals; it is replayed at the load's rate */
    int hash_block_tokens;     /* that each of the trace's hashes stands for; 0 to ignore them */
    double input_spread;       /* the standard deviation of log-normal lengths, over their mean */
    double output_spread;
    int routing; /* enum routing */
    uint64_t seed;
    const struct progress *progress; /* may be NULL */
};

/* With more requests in flight than this, a run of the default length would not settle. */
enum { MOST_SETTLING_IN_FLIGHT = 50000 };

/* A trace whose requests all come at once is taken to last this long. */
#define SHORTEST_TRACE_S MILLI

static inline bool load_is_at_once(const struct load *load)
{
    return load->is_recorded && load->requests / load->amount < 2 * SHORTEST_TRACE_S;
}

/* The means of a trace. Its hit rate is that of one cache with no limit. */
struct load trace_load(struct arena *arena, const struct trace *trace, int hash_block_tokens);

/* The longest length that is drawn with this mean and spread. */
double longest_drawn_tokens(double mean_tokens, double spread);

struct lengths {
    double median_tokens;
    double log_deviation;
};

struct arrivals {
    const struct trace *trace;
    int64_t warm_up; /* requests before those that count; as many again follow them */
    int64_t counted;
    int64_t total;
    int64_t made;
    double time_scale;
    double unscaled_s;
    struct lengths input;
    struct lengths output;
    double longest_tokens;
    struct random gaps;
    struct random sizes;
};

/* `in_flight` is about how many requests the service will hold, which sets an open run's length. */
struct arrivals arrivals_of(const struct load *load, const struct traffic *traffic,
                            double in_flight, double steps_per_prompt);
/* While `made` is below `total`. */
struct request arrivals_next(struct arrivals *arrivals);

/* A standard normal variate, cut off where one in 10,000 lies beyond. */
double draw_normal(struct random *random);

#endif
