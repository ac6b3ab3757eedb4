/* One answer of `ridge serve`: the deployment chosen for one accelerator, and what it does. */
#ifndef RIDGE_COMMANDS_SERVE_SERVICE_H
#define RIDGE_COMMANDS_SERVE_SERVICE_H

#include "commands/serve/question.h"
#include "launch/serve/launch.h"
#include "serve/spares.h"
#include "serve/sram.h"

struct service {
    const struct serve_question *question;
    struct serve_search search; /* its setup has the model and the cluster; its load is the peak */
    struct serve_candidates candidates;

    bool is_bound; /* an SRAM chip: `bound` is the answer, and the rest below is zero */
    struct sram_bound bound;

    struct deployment deployment;
    struct steady_state state;        /* at the question's load */
    struct steady_state peak_state;   /* with the headroom: what the targets are held against */
    struct confirmation confirmation; /* at the peak; zero unless simulated */
    struct simulation simulation;     /* at the question's load; likewise */
    struct spares spares;
    struct cold_start cold_start;
    struct engine_command command; /* of the replicas that decode */
    struct engine_command prefill_command;
};

/* `gpus` may be UNSET, for the fewest that serve. Fails only on bad input. */
bool service_plan(struct run *run, const struct serve_question *question,
                  const struct cluster *cluster, int gpus, struct service *out);

/* The search behind a plan, with the cluster or the engine's settings changed. */
struct serve_search service_search_with(struct run *run, const struct service *service,
                                        const struct cluster *cluster,
                                        struct engine_settings settings);

static inline const struct cluster *service_cluster(const struct service *service)
{
    return service->search.setup->cluster;
}

static inline bool service_is_simulated(const struct service *service)
{
    return service->simulation.tally != NULL;
}

/* Those that serve, without the spares. */
int service_gpus(const struct service *service);
/* With the spares, which are rented and kept running like the rest. */
int service_total_gpus(const struct service *service);
/* How many of the longest requests the caches of the replicas that decode hold together. */
double service_cached_sequences(const struct service *service);
/* The weights fit, with a cache for the longest request, or for the whole of a static batch. */
bool service_fits(const struct service *service);
bool service_meets_targets(const struct service *service);
bool service_succeeds(const struct service *service);

#endif
