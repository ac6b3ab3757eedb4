/*
 * `nvidia-smi topo -m`, and the "Link Type" table of `rocm-smi --showtopo`, which has its shape.
 *
 * Cells are told apart by spaces of any kind. The header may be missing, since each row's cell
 * for itself shows which column is which.
 */
#include "readers/node_readers.h"

#include "base/text.h"
#include "readers/device_text.h"

enum { MAX_COLUMNS = MAX_NODE_GPUS + MAX_NODE_PORTS };

struct row {
    struct evidence at;
    int index;
    int numa_node;
    const char *cpu_affinity;
    struct routes LIST_OF(struct route) routes;
};

struct matrix {
    struct evidence at; /* no path until a header or a row has been read */
    bool is_xgmi;
    int header_gpus;
    bool has_nic_row;
    struct text_list nic_names;
    struct rows LIST_OF(struct row) rows;
    bool is_in_report; /* of rocm-smi */
    bool is_in_link_types;
    bool is_in_numa_nodes;
};

static const char *gpu_label_scan(const char *text, int *index)
{
    const char *end = text_starts(text, "GPU") ? integer_scan(text + strlen("GPU"), index) : NULL;

    return end && (*end == '\0' || is_space(*end)) ? end : NULL;
}

static struct route route_of(const char *cell)
{
    static const struct {
        const char *cell;
        struct route route;
    } CELLS[] = {
        {"X", {ROUTE_SELF, 0}},         {"PIX", {ROUTE_SWITCH, 0}},
        {"PXB", {ROUTE_SWITCHES, 0}},   {"PHB", {ROUTE_HOST_BRIDGE, 0}},
        {"NODE", {ROUTE_NUMA_NODE, 0}}, {"SYS", {ROUTE_SYSTEM, 0}},
        {"SOC", {ROUTE_SYSTEM, 0}},     {"C2C", {ROUTE_HOST_BRIDGE, 0}},
        {"XGMI", {ROUTE_SCALEUP, 1}},   {"PCIE", {ROUTE_HOST_BRIDGE, 0}},
    };
    struct route route = {.kind = ROUTE_UNKNOWN};

    if (integer_scan(text_after(cell, "NV"), &route.links) && route.links <= MAX_COLUMNS) {
        route.kind = route.links > 0 ? ROUTE_SCALEUP : ROUTE_SYSTEM;
        return route;
    }
    for (size_t i = 0; i < COUNT_OF(CELLS); i++) {
        if (text_equal(cell, CELLS[i].cell)) {
            return CELLS[i].route;
        }
    }
    return (struct route){.kind = ROUTE_UNKNOWN};
}

static int own_column(const struct row *row)
{
    for (size_t i = 0; i < row->routes.count; i++) {
        if (row->routes.items[i].kind == ROUTE_SELF) {
            return (int)i;
        }
    }
    return UNSET;
}

/* With no header, the GPUs' columns reach to the last one that is a GPU's own or an NVLink. */
static void infer_columns(const struct matrix *matrix, int *gpus, int *nics)
{
    int columns = 0;

    *gpus = 0;
    for (size_t i = 0; i < matrix->rows.count; i++) {
        const struct routes *routes = &matrix->rows.items[i].routes;

        for (size_t column = 0; column < routes->count && column < MAX_NODE_GPUS; column++) {
            const enum route_kind kind = routes->items[column].kind;

            if (kind == ROUTE_SELF || kind == ROUTE_SCALEUP) {
                *gpus = max_int(*gpus, (int)column + 1);
            }
        }
        columns = max_int(columns, (int)routes->count);
    }
    *nics = min_int(columns - *gpus, MAX_NODE_PORTS);
}

static void fill_row(struct topology *topology, const struct row *row)
{
    const int column = own_column(row);

    if (column == UNSET || column >= topology->gpu_count) {
        return;
    }
    struct topology_gpu *gpu = &topology->gpus[column];

    gpu->at = row->at;
    gpu->index = row->index;
    gpu->numa_node = row->numa_node;
    gpu->cpu_affinity = row->cpu_affinity;
    for (int i = 0; i < (int)row->routes.count; i++) {
        if (i < topology->gpu_count) {
            gpu->to_gpus[i] = row->routes.items[i];
        } else if (i < topology->gpu_count + topology->nic_count) {
            gpu->to_nics[i - topology->gpu_count] = row->routes.items[i];
        }
    }
}

static void end_matrix(struct reading *reading, void *state)
{
    struct matrix *matrix = state;
    struct arena *arena = reading_arena(reading);
    int gpus = matrix->header_gpus;
    int nics = (int)matrix->nic_names.count;

    if (!matrix->at.path) {
        return;
    }
    if (gpus == 0) {
        infer_columns(matrix, &gpus, &nics);
    }
    struct topology topology = topology_new(arena, gpus, nics, matrix->at);

    topology.is_xgmi = matrix->is_xgmi;
    /* With no header, columns that no row accounts for may be NICs or more GPUs. */
    topology.may_be_partial = matrix->header_gpus == 0 && ((int)matrix->rows.count < gpus ||
                                                           (nics > 0 && !matrix->has_nic_row));
    for (int nic = 0; nic < nics; nic++) {
        topology.nic_names[nic] = nic < (int)matrix->nic_names.count
                                      ? matrix->nic_names.items[nic]
                                      : arena_printf(arena, "NIC%d", nic);
    }
    for (size_t i = 0; i < matrix->rows.count; i++) {
        fill_row(&topology, &matrix->rows.items[i]);
    }
    node_set_topology(reading, &topology);
    *matrix = (struct matrix){.is_in_report = matrix->is_in_report};
}

static bool is_nic_label(const char *word)
{
    return is_letter(word[0]) && route_of(word).kind == ROUTE_UNKNOWN &&
           (strpbrk(word, "0123456789_") || (word[0] >= 'a' && word[0] <= 'z'));
}

static bool read_header(struct reading *reading, struct matrix *matrix,
                        const struct input_line *line)
{
    const char *text = line->text;
    struct word word;
    int gpus = 0;
    int index;

    while (word_next(&text, &word) && gpu_label_scan(word.text, &index)) {
        gpus++;
    }
    if (gpus > MAX_NODE_GPUS || !(matrix->is_in_link_types || strstr(line->text, "CPU Affinity") ||
                                  (gpus > 1 && (!word.text[0] || is_nic_label(word.text))))) {
        return false;
    }
    const bool is_xgmi = matrix->is_in_link_types;

    end_matrix(reading, matrix);
    matrix->at = line->at;
    matrix->header_gpus = gpus;
    matrix->is_in_link_types = is_xgmi;
    matrix->is_xgmi = is_xgmi;
    for (; is_nic_label(word.text) && matrix->nic_names.count < MAX_NODE_PORTS;
         word_next(&text, &word)) {
        *LIST_PUSH(reading_scratch(reading), &matrix->nic_names) =
            arena_copy(reading_arena(reading), word.text);
    }
    return true;
}

/* After the routes come the CPUs' numbers, and then the NUMA node's. */
static void read_affinity(struct arena *arena, struct row *row, struct word word, const char *rest)
{
    int numa_node;

    if (is_digit(word.text[0])) {
        row->cpu_affinity = arena_copy(arena, word.text);
        word_next(&rest, &word);
        const char *end = integer_scan(word.text, &numa_node);

        row->numa_node = end && !*end ? numa_node : UNSET;
    }
}

static bool read_row(struct reading *reading, struct matrix *matrix, const struct input_line *line)
{
    struct row row = {.at = line->at, .numa_node = UNSET};
    const char *text = gpu_label_scan(line->text, &row.index);
    struct word word;

    while (word_next(&text, &word) && row.routes.count < MAX_COLUMNS) {
        const bool is_own = matrix->is_in_link_types && text_equal(word.text, "0");
        const struct route route = route_of(is_own ? "X" : word.text);

        /* At the very end of a file, "NV1" may be what is left of "NV18", and "X" of "XGMI". */
        const bool may_be_cut =
            !line->ended && !*text && (route.kind == ROUTE_SCALEUP || own_column(&row) != UNSET);

        if (route.kind == ROUTE_UNKNOWN || may_be_cut) {
            break;
        }
        *LIST_PUSH(reading_scratch(reading), &row.routes) = route;
    }
    if (own_column(&row) == UNSET) {
        return row.routes.count > 0 && matrix->at.path;
    }
    if (matrix->rows.count == MAX_NODE_GPUS ||
        (matrix->rows.count > 0 && row.index == matrix->rows.items[0].index)) {
        end_matrix(reading, matrix);
    }
    read_affinity(reading_arena(reading), &row, word, text);
    matrix->at = matrix->at.path ? matrix->at : line->at;
    *LIST_PUSH(reading_scratch(reading), &matrix->rows) = row;
    return true;
}

static bool read_gpu_line(struct reading *reading, struct matrix *matrix,
                          const struct input_line *line)
{
    int index;

    return gpu_label_scan(line->text, &index) &&
           (read_row(reading, matrix, line) || read_header(reading, matrix, line));
}

/* NICs' own rows and the legends: only the NICs' names are news. */
static bool read_trailer(struct reading *reading, struct matrix *matrix, const char *text)
{
    struct word first;
    struct word second;
    int nic;
    const char *name = text_after(integer_scan(text_after(text, "NIC"), &nic), ":");

    if (name && *name && nic < (int)matrix->nic_names.count) {
        matrix->nic_names.items[nic] = arena_copy(reading_arena(reading), name);
    }
    if (name || text_ends(text, "Legend:")) {
        return true;
    }
    word_next(&text, &first);
    word_next(&text, &second);
    if (text_equal(second.text, "=")) {
        return route_of(first.text).kind != ROUTE_UNKNOWN || text_equal(first.text, "NV#");
    }
    const bool is_nic_row = is_nic_label(first.text) && route_of(second.text).kind != ROUTE_UNKNOWN;

    matrix->has_nic_row |= is_nic_row;
    return is_nic_row;
}

static bool read_nvidia_line(struct reading *reading, void *state, const struct input_line *line)
{
    struct matrix *matrix = state;

    if (line->text[0] == 'G') {
        return read_gpu_line(reading, matrix, line);
    }
    return matrix->at.path && read_trailer(reading, matrix, line->text);
}

static void read_rocm_numa_node(struct matrix *matrix, const char *text)
{
    int index;
    const char *rest = integer_scan(text_after(text, "GPU["), &index);

    rest = rest ? text_after(strstr(rest, "Numa Node:"), "Numa Node:") : NULL;
    if (rest && index < (int)matrix->rows.count) {
        integer_scan(rest, &matrix->rows.items[index].numa_node);
    }
}

static bool read_rocm_line(struct reading *reading, void *state, const struct input_line *line)
{
    struct matrix *matrix = state;

    if (line->text[0] == '=') {
        matrix->is_in_numa_nodes = matrix->is_in_report && strstr(line->text, "Numa Nodes");
        const bool is_table = matrix->is_in_numa_nodes || strstr(line->text, "between two GPUs");

        matrix->is_in_report = is_table;
        matrix->is_in_link_types = is_table && strstr(line->text, "Link Type");
        return is_table;
    }
    if (!matrix->is_in_report ||
        !text_starts(line->text, matrix->is_in_numa_nodes ? "GPU[" : "GPU")) {
        return false;
    }
    if (matrix->is_in_link_types) {
        return read_gpu_line(reading, matrix, line);
    }
    read_rocm_numa_node(matrix, line->text);
    return true;
}

const struct line_reader SMI_TOPOLOGY_READER = {
    .name = "nvidia-smi topo -m",
    .openers = "G",
    .state_bytes = sizeof(struct matrix),
    .read = read_nvidia_line,
    .finish = end_matrix,
};

const struct line_reader ROCM_TOPOLOGY_READER = {
    .name = "rocm-smi --showtopo",
    .openers = "=",
    .state_bytes = sizeof(struct matrix),
    .read = read_rocm_line,
    .finish = end_matrix,
};
