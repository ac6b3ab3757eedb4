#include "commands/serve/service.h"

#include "serve/choices.h"

/* Sequences that one attention rank must run at once; 0 where the engine's usual limit stands. */
static double sequences_wanted(const struct serve_question *question, int gpus)
{
    const struct load load = serve_peak_load(question);
    const struct serve_layout layout = question->decode;
    if (load.kind == LOAD_OFFLINE || load.kind == LOAD_RATE ||
        (gpus == UNSET && load.kind == LOAD_CONCURRENCY)) {
        return 0;
    }
    const int decode_gpus = int_or(gpus, 1) - int_or(question->prefill_gpus, 0);
    const int rank_gpus = int_or(layout.tp, decode_gpus) * int_or(layout.pp, 1);
    return load.amount / max_int(decode_gpus / max_int(rank_gpus, 1), 1);
}

static const struct serve_setup *setup_of(struct run *run, const struct serve_question *question,
                                          const struct cluster *cluster, int gpus,
                                          struct engine_settings settings)
{
    return serve_setup_new(run->arena, &question->model, cluster, run->constants, settings,
                           sequences_wanted(question, gpus));
}

struct serve_search service_search_with(struct run *run, const struct service *service,
                                        const struct cluster *cluster,
                                        struct engine_settings settings)
{
    struct serve_search search = service->search;
    search.setup = setup_of(run, service->question, cluster, search.gpus, settings);
    return search;
}

static int most_linked_gpus(const struct cluster *cluster)
{
    struct error ignored;
    const int domain = max_int(cluster->accelerator.scaleup.domain_size, 1);
    if (hardware_require_links(cluster, MAX_GPUS, &ignored)) {
        return MAX_GPUS;
    }
    return hardware_require_links(cluster, domain, &ignored) ? domain : 1;
}

static int least_gpus(struct serve_layout fixed)
{
    const double stage =
        max_of((double)int_or(fixed.tp, 1) * int_or(fixed.attention_dp, 1), fixed.ep);
    return (int)min_of(stage * int_or(fixed.pp, 1), MAX_GPUS);
}

static bool check_request(struct run *run, const struct serve_search *search)
{
    const struct cluster *cluster = search->setup->cluster;
    const enum dtype widest = serve_arithmetic_dtype(search->setup, search->setup->storage.dtype);
    int linked_gpus = least_gpus(search->decode);
    if (search->prefill_gpus > 0 || !serve_layout_is_open(search->prefill)) {
        const int prefill_gpus = int_or(search->prefill_gpus, least_gpus(search->prefill));
        if (search->gpus != UNSET && prefill_gpus >= search->gpus) {
            return FAIL_OPTION(run->error, "prefill-gpus",
                               "%d to prefill leaves none of the %d GPUs to decode; give more "
                               "--gpus, which counts both",
                               prefill_gpus, search->gpus);
        }
        linked_gpus = int_or(search->gpus, min_int(linked_gpus + prefill_gpus, MAX_GPUS));
    }
    return hardware_require_format(run->arena, cluster, widest, "weights", run->error) &&
           hardware_require_links(cluster, linked_gpus, run->error);
}

/* Everything that follows from the deployment, once that is settled. */
static void complete(struct run *run, struct service *service)
{
    const struct serve_question *question = service->question;
    const struct deployment *deployment = &service->deployment;
    const bool is_split = deployment_is_disaggregated(deployment);
    const char *model_path = question->model_path ? question->model_path : question->model.name;
    if (!isnan(question->availability)) {
        service->spares = spares_for(deployment, question->availability, question->repair_s);
    }
    service->cold_start = cold_start_of(deployment, &question->storage);
    service->command = engine_command_of(run->arena, &deployment->decode.replica,
                                         is_split ? ROLE_DECODE : ROLE_BOTH, model_path);
    if (is_split) {
        service->prefill_command =
            engine_command_of(run->arena, &deployment->prefill.replica, ROLE_PREFILL, model_path);
    }
}

bool service_plan(struct run *run, const struct serve_question *question,
                  const struct cluster *cluster, int gpus, struct service *out)
{
    *out = (struct service){
        .question = question,
        .search =
            {
                .setup = setup_of(run, question, cluster, gpus, question->engine),
                .load = serve_peak_load(question),
                .targets = question->targets,
                .gpus = gpus,
                .prefill_gpus = question->prefill_gpus,
                .decode = question->decode,
                .prefill = question->prefill,
                .most_linked_gpus = most_linked_gpus(cluster),
            },
        .is_bound = cluster->accelerator.kind == ENGINE_SRAM,
    };
    if (cluster->accelerator.memory_bytes <= 0 || cluster->accelerator.memory_bytes_per_s <= 0) {
        return FAIL_OPTION(run->error, "memory-gbs",
                           "the memory of %s is not published; give --memory-gib and --memory-gbs",
                           cluster->accelerator.id);
    }
    if (out->is_bound) {
        out->bound = sram_bound_of(out->search.setup, &out->search.load, gpus);
        return true;
    }
    if (!check_request(run, &out->search) ||
        !serve_search_run(run->arena, &out->search, &out->candidates, run->error)) {
        return false;
    }
    out->deployment = out->candidates.items[0].deployment;
    out->peak_state = out->candidates.items[0].state;
    out->state = question->headroom > 0 ? steady_state_of(&out->deployment, &question->load,
                                                          question->targets.percentile)
                                        : out->peak_state;
    service_simulate(run, out);
    complete(run, out);
    return true;
}

int service_gpus(const struct service *service)
{
    return service->is_bound ? (int)min_of(service->bound.chips, INT32_MAX)
                             : deployment_gpus(&service->deployment);
}

int service_total_gpus(const struct service *service)
{
    return service_gpus(service) + service->spares.gpus;
}

double service_cached_sequences(const struct service *service)
{
    const struct pool *pool = &service->deployment.decode;
    return memory_sequences(&pool->replica.memory, service->search.load.longest_tokens) *
           pool->replicas * pool->replica.layout.attention_dp;
}

bool service_fits(const struct service *service)
{
    if (service->is_bound) {
        return service->bound.chips >= service->bound.needed_chips;
    }
    const struct load *load = &service->search.load;
    return deployment_fits(&service->deployment) &&
           (load->kind != LOAD_BATCH || service_cached_sequences(service) >= load->amount);
}

bool service_meets_targets(const struct service *service)
{
    const struct latency_targets *targets = &service->question->targets;
    if (service->is_bound) {
        return !(service->bound.tpot_s > targets->tpot_s);
    }
    return !service->peak_state.is_overloaded && latency_miss(&service->peak_state, targets) <= 1;
}

bool service_succeeds(const struct service *service)
{
    return service_fits(service) && service_meets_targets(service);
}
