/* How commands show the intervals of plan/range.h. */
#ifndef RIDGE_COMMANDS_UNCERTAINTY_H
#define RIDGE_COMMANDS_UNCERTAINTY_H

#include "commands/command.h"
#include "plan/range.h"

/* Puts the figure's interval on the item that holds it, and returns the item. */
struct item *with_range(struct item *item, struct ranged figure);
/* report_number() with its interval. */
struct item *report_ranged(struct item *parent, const char *key, const char *label,
                           struct ranged figure);

/* The same two for a value and its spread. */
static inline struct item *uncertainty_range(struct item *item, double value, struct spread spread)
{
    return with_range(item, ranged_by(value, spread));
}

static inline struct item *uncertainty_number(struct item *parent, const char *key,
                                              const char *label, double value, struct spread spread)
{
    return report_ranged(parent, key, label, ranged_by(value, spread));
}

/*
 * Call once for each answer, with its main figure, even under run->figures_only: the intervals are
 * built from the object "uncertainty" that this adds. Notes that an answer is extrapolated.
 */
void uncertainty_report(struct run *run, struct item *parent, enum ranged_figure figure,
                        const struct situation *situation);

#endif
