/* One table's scores as part of a report. */
#ifndef RIDGE_COMMANDS_VALIDATION_SCORE_REPORT_H
#define RIDGE_COMMANDS_VALIDATION_SCORE_REPORT_H

#include "commands/validation/predict.h"
#include "fit/score.h"

/* After a figure's key, names its score for the share of measurements outside their range. */
#define OUTSIDE_SUFFIX "_outside"

struct scored_table {
    const struct measurements *all;
    const struct prediction *predictions;
    const struct table *table;
    struct table_score score;
};

/* The scores by source, the `worst` rows of each figure, the rows refused, and the charts. */
void report_scored_table(struct run *run, struct item *parent, const struct scored_table *scored,
                         size_t worst);

/* Every measurement beside its prediction, for JSON and CSV only. */
void report_measurements(struct run *run, const struct measurements *all,
                         const struct prediction *predictions);

#endif
