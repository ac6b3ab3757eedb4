/* Tables of measured runs: a column is a flag, and "measured:KEY" is the truth for a JSON key. */
#ifndef RIDGE_COMMANDS_VALIDATION_TABLE_H
#define RIDGE_COMMANDS_VALIDATION_TABLE_H

#include "commands/command.h"
#include "fit/measurements.h"

/* Over all the tables together. */
enum { MAX_MEASURED_RUNS = 50000, MAX_TABLES_BYTES = 16 << 20 };

/* --models */
extern const struct option_group TABLE_OPTIONS;

/* Reads the tables that run->arguments names. The run's hardware and model flags fill empty cells.
 */
bool measurements_read(struct run *run, struct measurements *out);

/* Notes in the report the columns that play no part, and the rows that measure nothing. */
void measurements_note(struct run *run, const struct measurements *all);

#endif
