#include "readers/nccl/run.h"

#include "base/text.h"
#include "hardware/cluster.h"
#include "perf/collective.h"
#include "readers/nccl/messages.h"

/* Bandwidths are printed to 0.01 GB/s, so below this their ratios say little. */
static const double PRECISE_GBS = 0.5;
static const double PRINTED_STEP_GBS = 0.01;
/* Printed figures that differ by more than this share do not describe the same thing. */
static const double AGREEMENT = 0.05;
static const double SHORTEST_TIME_S = 1e-9;

int nccl_type_bytes(const char *word, size_t length)
{
    static const struct {
        const char *name;
        int bytes;
    } TYPES[] = {{"float", 4},    {"double", 8},   {"half", 2},    {"bfloat16", 2}, {"bf16", 2},
                 {"int8", 1},     {"uint8", 1},    {"char", 1},    {"int", 4},      {"int32", 4},
                 {"uint32", 4},   {"int64", 8},    {"uint64", 8},  {"f8e4m3", 1},   {"f8e5m2", 1},
                 {"fp8_e4m3", 1}, {"fp8_e5m2", 1}, {"float16", 2}, {"float32", 4},  {"float64", 8}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (strlen(TYPES[i].name) == length && memcmp(TYPES[i].name, word, length) == 0) {
            return TYPES[i].bytes;
        }
    }
    return 0;
}

void run_name_program(struct run_builder *builder, const char *text)
{
    /* A name that ends another comes after it. */
    static const struct {
        const char *name;
        int op;
    } PROGRAMS[] = {{"all_reduce_perf", OP_ALL_REDUCE},
                    {"all_gather_perf", OP_ALL_GATHER},
                    {"reduce_scatter_perf", OP_REDUCE_SCATTER},
                    {"alltoall_perf", OP_ALL_TO_ALL},
                    {"broadcast_perf", OP_BROADCAST},
                    {"sendrecv_perf", OP_SEND_RECV},
                    {"reduce_perf", OP_REDUCE},
                    {"alltoallv_perf", UNSET},
                    {"hypercube_perf", UNSET},
                    {"gather_perf", UNSET},
                    {"scatter_perf", UNSET}};
    const char *suffix = strstr(text, "_perf");
    if (!suffix || strstr(suffix + 1, "_perf ")) {
        return; /* none, or a loop over several */
    }
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++) {
        if (strstr(text, PROGRAMS[i].name)) {
            builder->run->program = PROGRAMS[i].name;
            builder->run->op = PROGRAMS[i].op;
            return;
        }
    }
}

void run_begin(struct run_builder *builder, struct reading *reading, struct evidence at)
{
    struct observations *observations = reading_observations(reading);
    struct arena *scratch = arena_child(reading_scratch(reading));
    *builder = (struct run_builder){.reading = reading, .scratch = scratch, .hosts = {scratch}};
    const bool is_kept = observations->runs.count < MAX_RUNS;
    builder->run = ARENA_NEW(is_kept ? observations->arena : scratch, struct nccl_run);
    *builder->run = (struct nccl_run){
        .at = at, .end = at, .log = reading_nccl_log(reading), .op = UNSET, .stride = 1};
    if (is_kept) {
        *LIST_PUSH(observations->arena, &observations->runs) = builder->run;
    } else {
        reading_problem(reading, at, "this run is past the limit of %d, and is not judged",
                        MAX_RUNS);
    }
    run_name_program(builder, reading_command(reading));
    nccl_log_read_command(reading, at);
}

static void count_on_host(struct run_builder *builder, const char *name)
{
    struct run_hosts *hosts = &builder->run->hosts;
    size_t *index = name_map_find(&builder->hosts, name, strlen(name));
    if (!index) {
        index = ARENA_NEW(builder->scratch, size_t);
        *index = hosts->count;
        name_map_set(&builder->hosts, name, strlen(name), index);
        LIST_PUSH(reading_arena(builder->reading), hosts)->node =
            reading_named_node(builder->reading, name);
    }
    hosts->items[*index].ranks++;
}

/* A bus number alone may be that of several GPUs, in different PCI domains. */
static void note_shared_gpu(struct run_builder *builder, const struct printed_device *device)
{
    if (!device->host || !device->bus || !strchr(device->bus, ':')) {
        return;
    }
    const char *place =
        arena_printf(builder->scratch, "%s %d %s", device->host, device->device, device->bus);
    builder->first_place = builder->devices == 1 ? place : builder->first_place;
    builder->run->shares_one_gpu = builder->devices > 1 && builder->first_place &&
                                   text_equal(place, builder->first_place) &&
                                   (builder->devices == 2 || builder->run->shares_one_gpu);
}

void run_add_device(struct run_builder *builder, const struct printed_device *device)
{
    struct nccl_run *run = builder->run;
    builder->devices++;
    builder->last_rank = max_int(builder->last_rank, device->rank);
    builder->last_device = max_int(builder->last_device, device->device);
    builder->has_groups |= device->group != 0;
    if (device->group == 0 && ++builder->first_group_ranks == 2) {
        run->stride = max_int(1, device->rank);
    }
    note_shared_gpu(builder, device);
    if (device->host) {
        count_on_host(builder, device->host);
    }
    if (device->name && device->name[0] && !run->gpu_name) {
        run->gpu_name = arena_copy(reading_arena(builder->reading), device->name);
    }
}

static const struct printed_half *faster_half(const struct printed_row *row)
{
    const struct printed_half *halves = row->halves;
    const bool second =
        halves[1].time > 0 && (halves[0].time <= 0 || halves[1].time < halves[0].time);
    return &halves[second];
}

/* The whole array over one rank's share of it: 1 unless the operation is sharded. */
static double shards_of(const struct printed_row *row)
{
    return row->count > 0 ? round(row->bytes / (row->count * row->type_bytes)) : 1;
}

/* NAN if the figures are too small to tell. */
static double bus_factor_of(const struct printed_row *row)
{
    const struct printed_half *half = faster_half(row);
    return half->algbw_gbs >= PRECISE_GBS ? half->busbw_gbs / half->algbw_gbs : NAN;
}

/* How far rounding may have moved it. */
static double bus_factor_doubt(const struct printed_row *row)
{
    return 2 * PRINTED_STEP_GBS / max_of(faster_half(row)->algbw_gbs, PRECISE_GBS);
}

bool run_differs(const struct run_builder *builder, const struct printed_row *row)
{
    const struct printed_row *largest = &builder->largest;
    if (row->bytes <= 0 || largest->bytes <= 0) {
        return false;
    }
    const double doubt = bus_factor_doubt(row) + bus_factor_doubt(largest);
    return shards_of(row) != shards_of(largest) || row->reduces != largest->reduces ||
           fabs(bus_factor_of(row) - bus_factor_of(largest)) > AGREEMENT + doubt;
}

static double row_time_s(const struct run_builder *builder, const struct printed_row *row)
{
    const struct printed_half *half = faster_half(row);
    const double implied_s = row->bytes / (half->algbw_gbs * GIGA);
    const bool looks_like_ms = row->is_old_layout && half->algbw_gbs >= PRECISE_GBS &&
                               fabs(half->time * MILLI / implied_s - 1) < AGREEMENT;
    return half->time * (builder->times_are_ms || looks_like_ms ? MILLI : MICRO);
}

static struct nccl_row *row_for_size(struct run_builder *builder, double bytes)
{
    struct nccl_rows *rows = &builder->run->rows;
    size_t at = rows->count;
    while (at > 0 && rows->items[at - 1].bytes > bytes) {
        at--;
    }
    if (at > 0 && rows->items[at - 1].bytes == bytes) {
        return &rows->items[at - 1];
    }
    if (rows->count == MAX_RUN_ROWS) { /* a sweep in small steps: keep every other size */
        for (size_t i = 0; i < MAX_RUN_ROWS / 2; i++) {
            rows->items[i] = rows->items[2 * i + 1];
        }
        rows->count = MAX_RUN_ROWS / 2;
        return row_for_size(builder, bytes);
    }
    LIST_PUSH(reading_arena(builder->reading), rows);
    memmove(rows->items + at + 1, rows->items + at, (rows->count - 1 - at) * sizeof *rows->items);
    rows->items[at] = (struct nccl_row){.bytes = bytes};
    return &rows->items[at];
}

void run_add_row(struct run_builder *builder, const struct printed_row *row)
{
    struct nccl_run *run = builder->run;
    if ((row->halves[0].is_wrong || row->halves[1].is_wrong) && run->wrong.count++ == 0) {
        run->wrong.at = (struct evidence){run->at.path, row->line};
        run->first_wrong_bytes = row->bytes;
    }
    const double time_s = row_time_s(builder, row);
    if (row->bytes < 1 || time_s < SHORTEST_TIME_S) {
        return;
    }
    if (row->bytes >= builder->largest.bytes) {
        builder->largest = *row;
    }
    struct nccl_row *kept = row_for_size(builder, row->bytes);
    kept->line = kept->repeats++ ? kept->line : row->line;
    kept->time_s += (time_s - kept->time_s) / kept->repeats;
    kept->busbw_gbs += (faster_half(row)->busbw_gbs - kept->busbw_gbs) / kept->repeats;
}

/* Before 2025 the table never names its operation, but its columns give it away. */
static void infer_op(const struct run_builder *builder, int listed_ranks)
{
    struct nccl_run *run = builder->run;
    const struct printed_row *row = &builder->largest;
    const bool only_first_is_checked =
        row->halves[0].is_checked && !row->halves[1].is_checked && row->halves[1].time > 0;
    const bool is_flat = fabs(bus_factor_of(row) - 1) < AGREEMENT;
    if (shards_of(row) > 1) {
        if (row->root != UNSET) {
            return; /* gather or scatter */
        }
        const bool leaves_redop_blank = builder->has_redop_column && row->is_old_layout;
        const int gathers =
            only_first_is_checked || leaves_redop_blank ? OP_ALL_TO_ALL : OP_ALL_GATHER;
        run->op = row->reduces ? OP_REDUCE_SCATTER : gathers;
        run->may_be_all_to_all =
            run->op == OP_ALL_GATHER && (row->is_old_layout || !row->halves[0].is_checked);
    } else if (row->root != UNSET) {
        run->op = row->reduces ? OP_REDUCE : OP_BROADCAST;
    } else if (only_first_is_checked || (is_flat && (!row->reduces || listed_ranks > 2))) {
        run->op = OP_SEND_RECV;
    } else if (row->reduces) {
        run->op = OP_ALL_REDUCE;
    }
}

/* An all-reduce's bus factor is 2(n-1)/n. Rounding leaves a range of n, which may be wide. */
static void infer_all_reduce_ranks(struct nccl_run *run, const struct printed_row *row, int listed)
{
    const double factor = bus_factor_of(row);
    if (isnan(factor)) {
        return;
    }
    const double doubt = bus_factor_doubt(row);
    const double fewest = 2 / max_of(2 - factor + doubt, 2.0 / MAX_GPUS);
    const double most = 2 / max_of(2 - factor - doubt, 2.0 / MAX_GPUS);
    if (listed >= floor(fewest) && listed <= ceil(most)) {
        return;
    }
    const double likeliest = 2 / max_of(2 - factor, doubt);
    /* Jobs come in round numbers: take the roundest in the range. */
    for (int unit = MAX_GPUS; unit >= 1; unit /= 2) {
        const double ranks = unit * round(likeliest / unit);
        if (ranks >= 1 && ranks <= MAX_GPUS && (unit == 1 || (ranks >= fewest && ranks <= most))) {
            run->ranks = (int)ranks;
            run->ranks_are_rough = most - fewest > 1;
            return;
        }
    }
}

static void infer_shape(const struct run_builder *builder)
{
    struct nccl_run *run = builder->run;
    const struct printed_row *row = &builder->largest;
    run->job_ranks = builder->devices ? builder->last_rank + 1 : 0;
    const int listed = builder->has_groups ? builder->first_group_ranks : run->job_ranks;
    run->ranks = listed ? listed : run->log->ranks;
    if (row->bytes > 0 && !run->program) {
        infer_op(builder, run->ranks);
    }
    if (shards_of(row) > 1 && shards_of(row) <= MAX_GPUS) {
        run->ranks = (int)shards_of(row);
    } else if (run->op == OP_ALL_REDUCE) {
        infer_all_reduce_ranks(run, row, run->ranks);
    }
    run->job_ranks = max_int(run->job_ranks, run->ranks);
    run->stride = builder->has_groups ? run->stride : 1;
}

static void infer_gpus_per_node(const struct run_builder *builder)
{
    struct nccl_run *run = builder->run;
    int most = 0;
    for (size_t i = 0; i < run->hosts.count; i++) {
        most = max_int(most, run->hosts.items[i].ranks);
    }
    const int numbered = builder->last_device + 1;
    if (builder->devices == run->job_ranks) {
        /* Containers may all have one host name: then the devices' numbers start again. */
        const bool wraps = numbered > 2 && most > numbered && most % numbered == 0;
        run->gpus_per_node = wraps ? numbered : most;
    } else if (run->hosts.count > 1 || builder->last_rank + 1 == run->job_ranks) {
        run->gpus_per_node = max_int(most, numbered);
    }
    const struct nccl_log *log = run->log;
    if (log->nodes > 0 && log->ranks == run->job_ranks && run->gpus_per_node == 0) {
        run->gpus_per_node = divide_up(log->ranks, log->nodes);
    }
}

/* With -C 1 the time column is the CPU's, and only the bandwidth tells how long the GPUs took. */
static void mend_times(struct nccl_run *run)
{
    if (run->op == UNSET || run->ranks < 2) {
        return;
    }
    const double factor = collective_bus_factor((enum collective_op)run->op, run->ranks);
    for (size_t i = 0; i < run->rows.count; i++) {
        struct nccl_row *row = &run->rows.items[i];
        const double implied_s = row->bytes * factor / (row->busbw_gbs * GIGA);
        if (row->busbw_gbs >= PRECISE_GBS && implied_s > row->time_s * (1 + AGREEMENT)) {
            row->time_s = implied_s;
        }
    }
}

void run_finish(struct run_builder *builder)
{
    struct nccl_run *run = builder->run;
    if (!run) {
        return;
    }
    infer_shape(builder);
    infer_gpus_per_node(builder);
    mend_times(run);
    const double last_bytes = builder->largest.bytes;
    const double next_bytes = last_bytes * max_of(builder->step_factor, 1) + builder->step_bytes;
    if (!run->has_footer && next_bytes > last_bytes && next_bytes <= builder->max_bytes) {
        run->next_bytes = next_bytes;
    }
    arena_free(builder->scratch);
    *builder = (struct run_builder){0};
}
