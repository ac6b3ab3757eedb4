/* What the header of a table of measured runs says: the command, and the role of each column. */
#ifndef RIDGE_COMMANDS_VALIDATION_COLUMNS_H
#define RIDGE_COMMANDS_VALIDATION_COLUMNS_H

#include "commands/command.h"
#include "fit/measurements.h"
#include "input/csv.h"

enum column_role { ROLE_UNNAMED, ROLE_NOTE, ROLE_SOURCE, ROLE_FIGURE, ROLE_FLAG };

struct table_column {
    enum column_role role;
    const struct option *option; /* of a flag */
    size_t figure;
};

extern const struct csv_kind MEASURED_TABLE;

/* Fills the table's command and figures, and `columns`, which has room for the whole header. */
bool columns_read(struct run *run, const struct csv_row *header, struct table *table,
                  const struct command **command, struct table_column *columns);

#endif
