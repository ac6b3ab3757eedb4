#include "commands/uncertainty.h"

struct item *uncertainty_range(struct item *item, double value, struct spread spread)
{
    if (isfinite(value * spread.low) && isfinite(value * spread.high)) {
        report_range(item, value * spread.low, value * spread.high);
    }
    return item;
}

struct item *uncertainty_number(struct item *parent, const char *key, const char *label,
                                double value, struct spread spread)
{
    return uncertainty_range(report_number(parent, key, label, value), value, spread);
}

void uncertainty_report(struct run *run, struct item *parent, enum ranged_figure figure,
                        const struct situation *situation)
{
    const struct accelerator *accelerator = &situation->cluster->accelerator;
    const struct coverage coverage = coverage_of(figure, situation);
    struct item *object = report_object(parent, "uncertainty", NULL);
    report_text(object, "regime", NULL, coverage.regime);
    report_text(object, "accelerator", NULL, accelerator->id);
    report_text(object, "platform", NULL, coverage.platform);
    report_integer(object, "gpus", NULL, situation->gpus);
    report_bool(object, "extrapolated", NULL, coverage.widening > 1);
    report_number(object, "widening_x", NULL, coverage.widening);
    if (run->figures_only) {
        return;
    }
    if (!coverage.has_accelerator) {
        report_note_about(run->report, "No measured run covers ", accelerator->id,
                          ": the figures are extrapolated, with wider ranges.");
    } else if (situation->gpus > coverage.most_gpus) {
        report_note_about(run->report, "No measured run is this large on parts like ",
                          accelerator->id, ": the figures are extrapolated, with wider ranges.");
    }
}
