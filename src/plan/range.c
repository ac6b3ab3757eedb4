#include "plan/range.h"

#include "base/doc.h"
#include "base/text.h"

#include <stdio.h>

enum { RECORD_NAME_BYTES = 32 };

const struct figure_name FIGURE_NAMES[FIGURE_COUNT] = {
    [FIGURE_TRAIN_THROUGHPUT] = {"train", "tokens_per_s_per_gpu"},
    [FIGURE_TRAIN_MEMORY] = {"train", "peak_memory_gib"},
    [FIGURE_COLLECTIVE_TIME] = {"collective", "time_us"},
    [FIGURE_SERVE_TTFT] = {"serve", "ttft_ms"},
    [FIGURE_SERVE_TPOT] = {"serve", "tpot_ms"},
    [FIGURE_SERVE_THROUGHPUT] = {"serve", "output_tokens_per_s"},
    [FIGURE_SERVE_WEIGHTS] = {"serve", "weights_gib"},
    [FIGURE_SERVE_KV_CACHE] = {"serve", "kv_cache_gib"},
};

/* From here up, bandwidth and not latency decides a collective's time. */
#define LARGE_MESSAGE_BYTES (64 * MIB)

/*
 * How much wider, on a log scale, an interval is made outside what was measured. These are
 * judgements: by their nature no measurement checks them.
 */
#define NEW_ACCELERATOR_WIDENING 1.5
#define NEW_PLATFORM_WIDENING 2.5
#define WIDENING_PER_DOUBLING 0.15

static bool is_pcie_card(const struct accelerator *accelerator)
{
    return accelerator->scaleup.kind == SCALEUP_PCIE;
}

/* Parts that share a software stack and a way of talking, so that one's runs speak for another. */
static const char *platform_of(const struct accelerator *accelerator)
{
    return accelerator->vendor == VENDOR_NVIDIA && is_pcie_card(accelerator)
               ? "nvidia-pcie"
               : VENDOR_NAMES[accelerator->vendor];
}

static const char *model_regime_of(const struct model *model, const struct accelerator *accelerator)
{
    if (accelerator->vendor != VENDOR_NVIDIA) {
        return "other-vendor";
    }
    if (is_pcie_card(accelerator)) {
        return "pcie";
    }
    return model_has_experts(model) ? "moe" : "dense";
}

static const char *regime_of(const struct situation *situation)
{
    const struct cluster *cluster = situation->cluster;
    if (situation->model) {
        return model_regime_of(situation->model, &cluster->accelerator);
    }
    const int domain = max_int(cluster->gpus_per_node, cluster->accelerator.scaleup.domain_size);
    /* Through the CPUs, the host's make matters more than the size. */
    if (is_pcie_card(&cluster->accelerator) ||
        (situation->gpus > domain && cluster->network.fabric == FABRIC_TCP)) {
        return "host";
    }
    if (situation->message_bytes >= LARGE_MESSAGE_BYTES) {
        return situation->gpus > domain ? "large-network" : "large-scale-up";
    }
    return situation->gpus > domain ? "small-network" : "small-scale-up";
}

static bool list_has(const struct doc *list, const char *name)
{
    for (size_t i = 0; list && i < list->count; i++) {
        if (text_equal(list->items[i].text, name)) {
            return true;
        }
    }
    return false;
}

static const struct doc *record_of(enum ranged_figure figure)
{
    char name[RECORD_NAME_BYTES];
    (void)snprintf(name, sizeof name, "uncertainty/%s", FIGURE_NAMES[figure].command);
    return doc_builtin(name);
}

static struct coverage coverage_in(const struct doc *record, const struct situation *situation)
{
    const struct accelerator *accelerator = &situation->cluster->accelerator;
    const char *platform = platform_of(accelerator);
    const bool has_accelerator = list_has(doc_get(record, "accelerators"), accelerator->id);
    const double most_gpus = doc_number(doc_get(record, "most_gpus"), platform, NAN);
    const double unseen = isnan(most_gpus) ? NEW_PLATFORM_WIDENING : NEW_ACCELERATOR_WIDENING;
    const double doublings = situation->gpus > most_gpus ? log2(situation->gpus / most_gpus) : 0;
    return (struct coverage){
        .regime = regime_of(situation),
        .platform = platform,
        .has_accelerator = has_accelerator,
        .most_gpus = most_gpus,
        .widening = (has_accelerator ? 1 : unseen) * (1 + WIDENING_PER_DOUBLING * doublings),
    };
}

struct coverage coverage_of(enum ranged_figure figure, const struct situation *situation)
{
    return coverage_in(record_of(figure), situation);
}

struct spread uncertainty_of(enum ranged_figure figure, const struct situation *situation)
{
    const struct doc *record = record_of(figure);
    const struct coverage coverage = coverage_in(record, situation);
    const struct doc *regimes = doc_get(doc_get(record, "figures"), FIGURE_NAMES[figure].key);
    const struct doc *own = doc_get(regimes, coverage.regime);
    const struct doc *interval = own ? own : doc_get(regimes, "all");
    return (struct spread){pow(doc_number(interval, "low", NAN), coverage.widening),
                           pow(doc_number(interval, "high", NAN), coverage.widening)};
}

bool uncertainty_is_tight(double needed, double limit, struct spread spread)
{
    return needed * spread.low <= limit && limit <= needed * spread.high;
}
