#include "fuzz/fuzz.h"

#include "input/csv.h"

#include <stdlib.h>

static bool has_two_cells(const struct csv_row *row, const void *context)
{
    (void)context;
    return row->count > 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_new();
    struct memory_file file = {"t.csv", (const char *)data, size};
    const struct files files = {.items = &file, .count = 1};
    const struct csv_kind kind = {.is_header = has_two_cells, .wanted = "two columns"};
    struct csv *csv = NULL;
    struct csv_row row;
    struct error error;
    const bool opened = csv_open(arena, &files, file.path, &kind, &csv, &error);
    while (opened && csv_next(csv, &row)) {
        for (size_t i = 0; i < csv_header(csv)->count; i++) {
            double value = 0;
            if (csv_number(csv, &row, i, i % 2 ? CSV_REAL : CSV_WHOLE, &value, &error) &&
                !isfinite(value)) {
                abort();
            }
        }
    }
    arena_free(arena);
    return 0;
}
