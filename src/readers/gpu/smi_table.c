/* The table that `nvidia-smi` prints with no arguments. */
#include "readers/node_readers.h"

#include "base/text.h"
#include "readers/device_text.h"

enum { CELLS = 3 };

struct table {
    bool is_open;
    struct word driver;
    struct evidence driver_at;
    struct gpu gpu; /* waits for its second row; no path in its evidence if there is none */
};

static void add_gpu(struct reading *reading, void *state)
{
    struct table *table = state;

    if (table->gpu.at.path) {
        struct node *node = reading_node(reading);

        node_add_gpu(reading, node, &table->gpu);
        node_set_driver(reading, node, table->driver.text, table->driver_at);
        table->gpu.at.path = NULL;
    }
}

/* "|   0  NVIDIA H200    On  |   00000000:83:00.0 Off |      0 |" */
static bool read_first_row(struct reading *reading, struct table *table, struct word *cells,
                           struct evidence at)
{
    struct gpu gpu = gpu_new(at);
    const char *name = integer_scan(cells[0].text, &gpu.index);
    const char *mode = strrchr(cells[0].text, ' ');

    if (!name || !mode || mode < name || gpu.index >= MAX_NODE_GPUS ||
        !pci_address_scan(cells[1].text, &gpu.address)) {
        return false;
    }
    const struct word product = word_of(name, (size_t)(mode - name));

    /* A long name is cut short with dots, and then names no product. */
    if (!strstr(product.text, "...")) {
        gpu_read(reading_arena(reading), &gpu, GPU_NAME, product.text, at);
    }
    gpu_read(reading_arena(reading), &gpu, GPU_UNCORRECTED_ERRORS, cells[2].text, at);
    add_gpu(reading, table);
    table->gpu = gpu;
    return true;
}

/* "| N/A   28C    P0    78W /  700W |   55MiB / 143771MiB |   0%   Default |" */
static void read_second_row(struct arena *arena, struct gpu *gpu, const struct word *cells,
                            struct evidence at)
{
    const char *text = cells[0].text;
    const char *limit = strrchr(text, '/');
    const char *memory = strchr(cells[1].text, '/');
    struct word word;

    word_next(&text, &word);
    gpu_read_error(gpu, word.text, at);
    word_next(&text, &word);
    gpu_read(arena, gpu, GPU_TEMPERATURE_C, word.text, at);
    word_next(&text, &word);
    word_next(&text, &word);
    gpu_read(arena, gpu, GPU_POWER_W, word.text, at);
    if (limit) {
        gpu_read(arena, gpu, GPU_POWER_LIMIT_W, text_skip_spaces(limit + 1), at);
    }
    if (memory) {
        gpu_read(arena, gpu, GPU_MEMORY_MIB, text_skip_spaces(memory + 1), at);
    }
    gpu_read(arena, gpu, GPU_UTILIZATION_PERCENT, cells[2].text, at);
}

static bool read_line(struct reading *reading, void *state, const struct input_line *line)
{
    struct table *table = state;
    struct word cells[CELLS];

    if (line->text[0] != '|') {
        return table->is_open && text_starts(line->text, "+--");
    }
    if (strstr(line->text, "NVIDIA-SMI")) {
        const char *version = strstr(line->text, "Version:");

        version = version ? text_after(version, "Version:") : "";
        table->driver = word_of(version, strlen(version));
        table->driver_at = line->at;
        table->is_open = true;
    } else if (table_row_split(line->text, cells, CELLS)) {
        if (read_first_row(reading, table, cells, line->at)) {
            table->is_open = true;
        } else if (table->gpu.at.path) {
            read_second_row(reading_arena(reading), &table->gpu, cells, line->at);
            add_gpu(reading, table);
        }
    } else if (table_row_split(line->text, cells, CELLS - 1)) {
        return false; /* dcgmi's */
    }
    return table->is_open;
}

const struct line_reader SMI_TABLE_READER = {
    .name = "nvidia-smi",
    .openers = "|",
    .state_bytes = sizeof(struct table),
    .read = read_line,
    .finish = add_gpu,
};
