/* Times designs with the models that `ridge collective` and `ridge train` use, and ranks them. */
#include "commands/fabric/answer.h"

#include "base/number.h"
#include "base/text.h"
#include "commands/uncertainty.h"
#include "plan/collective_case.h"
#include "report/chart.h"

static bool time_training(struct run *run, const struct train_inputs *training, struct trial *trial)
{
    struct train_plan plan;
    if (!train_plan_make(run->arena, training, &trial->design.cluster, trial->design.gpus, 1, &plan,
                         run->error)) {
        return false;
    }
    const struct step *step = plan_step(&plan);
    if (step->fits) {
        trial->step = (struct timing){step->time_s, plan_time_spread(&plan)};
        trial->layout = layout_summary(run->arena, plan.job, &step->layout);
    } else {
        report_note(run->report, "%s does not fit on %d x %s, so it has no step time.",
                    training->model->name, trial->design.gpus,
                    trial->design.cluster.accelerator.id);
    }
    return true;
}

/* Returns what limits it, or NULL if it cannot run. */
static const char *time_collective(struct collective_case asked, enum collective_op op,
                                   struct timing *out)
{
    struct collective_estimate estimate;
    asked.op = op;
    if (!case_estimate(&asked, &estimate)) {
        out->time_s = NAN;
        return NULL;
    }
    *out = (struct timing){estimate.time_s, collective_time_spread(&asked, &estimate)};
    return estimate.bottleneck;
}

bool trial_run(struct run *run, const struct fabric_request *request,
               const struct workload *workload, struct trial *out)
{
    *out = (struct trial){.design = fabric_design(request), .step.time_s = NAN};
    const struct cluster *cluster = &out->design.cluster;
    const struct collective_case everyone = {.cluster = cluster,
                                             .links =
                                                 links_new(run->arena, cluster, run->constants),
                                             .group = {out->design.gpus, 1},
                                             .bytes = workload->bytes};
    time_collective(everyone, OP_ALL_REDUCE, &out->all_reduce);
    out->all_to_all_bottleneck = time_collective(everyone, OP_ALL_TO_ALL, &out->all_to_all);
    return !workload->training || !fabric_fits(&out->design) ||
           time_training(run, workload->training, out);
}

static const struct rival {
    enum topology_kind topology;
    bool has_rails;
    double oversubscription;
    bool is_other_fabric; /* RoCE against InfiniBand, and InfiniBand against the rest */
} RIVALS[] = {
    {TOPOLOGY_FAT_TREE, true, 1, false},  {TOPOLOGY_FAT_TREE, true, 2, false},
    {TOPOLOGY_FAT_TREE, true, 4, false},  {TOPOLOGY_FAT_TREE, false, 1, false},
    {TOPOLOGY_FAT_TREE, false, 4, false}, {TOPOLOGY_FAT_TREE, true, 1, true},
    {TOPOLOGY_TORUS_3D, true, 1, false},  {TOPOLOGY_TORUS_2D, true, 1, false},
};

static struct fabric_request request_of_rival(const struct catalog *catalog,
                                              const struct fabric_request *chosen,
                                              const struct rival *rival)
{
    struct fabric_request request = *chosen;
    struct network *network = &request.cluster.network;
    request.topology = rival->topology;
    request.has_rails = rival->has_rails;
    request.tiers = UNSET;
    request.nodes_per_leaf = UNSET;
    network->oversubscription = rival->oversubscription;
    if (rival->is_other_fabric) {
        network->fabric = network->fabric == FABRIC_IB ? FABRIC_ROCE : FABRIC_IB;
        request = fabric_usual(catalog, &request.cluster, request.gpus);
    }
    return request;
}

static bool is_worth_adding(struct arena *arena, const struct fabric_design *design,
                            const struct trials *trials)
{
    const char *label = design_label(arena, design);
    for (size_t i = 0; i < trials->count; i++) {
        if (text_equal(label, design_label(arena, &trials->items[i].design))) {
            return false;
        }
    }
    return design->shape != SHAPE_NONE && fabric_fits(design);
}

bool add_rivals(struct run *run, const struct catalog *catalog, const struct workload *workload,
                struct trials *trials)
{
    const struct fabric_request chosen = trials->items[0].design.request;
    for (size_t i = 0; i < COUNT_OF(RIVALS); i++) {
        const struct fabric_request request = request_of_rival(catalog, &chosen, &RIVALS[i]);
        const char *option = NULL;
        if (fabric_obstacle(&request, &option)) {
            continue;
        }
        const struct fabric_design design = fabric_design(&request);
        if (is_worth_adding(run->arena, &design, trials) &&
            !trial_run(run, &request, workload, LIST_PUSH(run->arena, trials))) {
            return false;
        }
    }
    return true;
}

enum timed_work { TIMED_ALL_REDUCE, TIMED_ALL_TO_ALL, TIMED_STEP };

static void chart_times(struct run *run, const char *title, const struct trials *trials,
                        enum timed_work work)
{
    struct chart *chart = chart_lanes(report_root(run->report), title,
                                      (struct axis){"Time", SCALE_LINEAR, TICKS_SECONDS});
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = &trials->items[i];
        const struct timing timings[] = {trial->all_reduce, trial->all_to_all, trial->step};
        const struct timing timing = timings[work];
        chart_span(chart,
                   arena_printf(run->arena, "%s%s", design_label(run->arena, &trial->design),
                                i == 0 ? " (chosen)" : ""),
                   "time", 0, timing.time_s);
        chart_span_range(chart, timing.time_s * timing.spread.low,
                         timing.time_s * timing.spread.high);
    }
}

/* Names the rival that does most for the workload, if one helps enough to matter. */
static void advise(struct run *run, const struct trials *trials)
{
    const double worthwhile = 1.02;
    const struct trial *chosen = &trials->items[0];
    const bool has_step = !isnan(chosen->step.time_s);
    const struct trial *best = NULL;
    double best_gain = worthwhile;
    for (size_t i = 1; i < trials->count; i++) {
        const struct trial *rival = &trials->items[i];
        const double gain = has_step ? chosen->step.time_s / rival->step.time_s
                                     : chosen->all_to_all.time_s / rival->all_to_all.time_s;
        if (gain > best_gain) {
            best = rival;
            best_gain = gain;
        }
    }
    if (best) {
        report_summary(run->report, "The design '%s' would make %s %s times as fast.",
                       design_label(run->arena, &best->design), has_step ? "a training step" : "it",
                       number_short(best_gain).text);
    }
}

void report_comparison(struct run *run, const struct workload *workload,
                       const struct trials *trials)
{
    static const struct column COLUMNS[] = {
        {"design", "Design"},           {"switches", "Switches"}, {"cables", "Cables"},
        {"power_kw", "Power"},          {"price_usd", "Price"},   {"all_reduce_s", "All-reduce"},
        {"all_to_all_s", "All-to-all"}, {"step_time_s", "Step"},  {0}};
    advise(run, trials);
    const struct numeral size = number_bytes(workload->bytes);
    struct item *table = report_table(
        report_root(run->report), "designs",
        arena_printf(run->arena, "Designs compared, this one first (collectives of %s)", size.text),
        COLUMNS);
    for (size_t i = 0; i < trials->count; i++) {
        report_trial(run, report_row(table), &trials->items[i], IN_TABLE);
    }
    chart_times(run, arena_printf(run->arena, "An all-reduce of %s", size.text), trials,
                TIMED_ALL_REDUCE);
    chart_times(run, arena_printf(run->arena, "An all-to-all of %s", size.text), trials,
                TIMED_ALL_TO_ALL);
    if (!isnan(trials->items[0].step.time_s)) {
        chart_times(run, "A training step", trials, TIMED_STEP);
    }
    if (trials->items[0].design.shape != SHAPE_CHIP_TORUS) {
        report_note(
            run->report,
            "Times assume that routing spreads traffic evenly, so InfiniBand and well-tuned "
            "RoCE come out alike. A torus of nodes needs NICs that forward traffic, and "
            "its times are a best case.");
    }
}
