/* `nvidia-smi nvlink -s`, `nvlink -e` and `-L`, which all start each GPU with the same line. */
#include "readers/node_readers.h"

#include "base/number.h"
#include "base/text.h"
#include "readers/device_text.h"

struct listing {
    struct gpu gpu; /* no path in its evidence until one has started */
    int next_link;
    bool is_elided;
};

static void count(struct gpu *gpu, enum gpu_field field, struct evidence at)
{
    const bool is_first = !gpu_shows(gpu, field);

    gpu_record(gpu, field, is_first ? 1 : gpu_value(gpu, field) + 1,
               is_first ? at : gpu->fields[field].at);
}

static void start_counts(struct gpu *gpu, struct evidence at)
{
    if (!gpu_knows(gpu, GPU_NVLINKS_UP)) {
        gpu_record(gpu, GPU_NVLINKS_UP, 0, at);
        gpu_record(gpu, GPU_NVLINKS_DOWN, 0, at);
    }
}

/* A GPU's list is known to be whole only once the next GPU's starts. */
static void end_gpu(struct reading *reading, struct listing *listing, bool is_followed)
{
    struct gpu *gpu = &listing->gpu;

    if (gpu->at.path) {
        struct node *node = node_for_gpu(reading, gpu);

        if (gpu_knows(gpu, GPU_NVLINKS_UP) && !gpu_knows(gpu, GPU_HAS_ALL_NVLINKS_LISTED)) {
            gpu_record(gpu, GPU_HAS_ALL_NVLINKS_LISTED, is_followed && !listing->is_elided,
                       gpu->at);
        }
        node->seen.is_elided |= listing->is_elided;
        node_add_gpu(reading, node, gpu);
    }
    *listing = (struct listing){0};
}

/* "GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-...)" */
static bool read_gpu(struct reading *reading, struct listing *listing,
                     const struct input_line *line)
{
    struct arena *arena = reading_arena(reading);
    int index;
    const char *name = text_after(integer_scan(text_after(line->text, "GPU "), &index), ":");
    const char *uuid = name ? strstr(name, "(UUID") : NULL;

    if (!name || index >= MAX_NODE_GPUS || !(uuid || is_gpu_name(name))) {
        return false;
    }
    end_gpu(reading, listing, true);
    listing->gpu = gpu_new(line->at);
    listing->gpu.index = index;
    gpu_read(arena, &listing->gpu, GPU_NAME,
             word_of(name, uuid ? (size_t)(uuid - name) : strlen(name)).text, line->at);
    uuid = text_after(uuid, "(UUID:");
    if (uuid && strchr(uuid, ')')) {
        gpu_read(arena, &listing->gpu, GPU_UUID, word_of(uuid, strcspn(uuid, ")")).text, line->at);
    }
    return true;
}

static void read_rate(struct gpu *gpu, double gbs, struct evidence at)
{
    count(gpu, GPU_NVLINKS_UP, at);
    if (!(gpu_value(gpu, GPU_SLOWEST_NVLINK_GBS) <= gbs)) {
        gpu_record(gpu, GPU_SLOWEST_NVLINK_GBS, gbs, at);
    }
    if (!(gpu_value(gpu, GPU_FASTEST_NVLINK_GBS) >= gbs)) {
        gpu_record(gpu, GPU_FASTEST_NVLINK_GBS, gbs, at);
    }
}

static void read_counter(struct arena *arena, struct gpu *gpu, const char *text, struct evidence at)
{
    const char *colon = strrchr(text, ':');

    if (!colon) {
        return;
    }
    const char *value = text_skip_spaces(colon + 1);

    if (text_starts(text, "Recovery Errors") || text_starts(text, "Link recovery failed")) {
        gpu_read(arena, gpu, GPU_NVLINK_RECOVERIES, value, at);
    } else if (text_starts(text, "Replay Errors") || strstr(text, "CRC")) {
        gpu_read(arena, gpu, GPU_NVLINK_RETRIES, value, at);
    }
}

/* "Link 4: 26.562 GB/s", "Link 4: <inactive>" or "Link 4: CRC Errors: 0" */
static bool read_link(struct reading *reading, struct listing *listing,
                      const struct input_line *line)
{
    int link;
    double gbs = 0;
    const char *rest = integer_scan(text_after(line->text, "Link "), &link);
    const char *value = text_after(rest, ":");
    const char *unit = value ? number_scan(value, &gbs) : NULL;
    const bool is_rate = unit && text_starts(text_skip_spaces(unit), "GB/s");
    const bool is_down = value && (text_find_nocase(value, "inactive") || (is_rate && gbs <= 0));

    if (!listing->gpu.at.path && (is_rate || is_down || (value && strstr(value, "Errors:")))) {
        listing->gpu = gpu_new(line->at);
    }
    if (!rest || !listing->gpu.at.path) {
        return false;
    }
    if (is_rate || is_down) {
        /* A link that comes again belongs to a GPU whose own line was left out. */
        if (link < listing->next_link) {
            listing->is_elided = true;
            end_gpu(reading, listing, false);
            listing->gpu = gpu_new(line->at);
        }
        listing->next_link = link + 1;
        start_counts(&listing->gpu, line->at);
    }
    if (is_down) {
        count(&listing->gpu, GPU_NVLINKS_DOWN, line->at);
    } else if (is_rate) {
        read_rate(&listing->gpu, gbs, line->at);
    } else if (value) {
        read_counter(reading_arena(reading), &listing->gpu, value, line->at);
    }
    return true;
}

static bool read_line(struct reading *reading, void *state, const struct input_line *line)
{
    struct listing *listing = state;
    struct gpu *gpu = &listing->gpu;

    if (read_gpu(reading, listing, line) || read_link(reading, listing, line)) {
        return true;
    }
    if (!gpu->at.path) {
        return false;
    }
    if (is_elision(line->text)) {
        listing->is_elided = true;
        return true;
    }
    if (text_starts(line->text, "NVML: ") && text_find_nocase(line->text, "links are inactive")) {
        start_counts(gpu, line->at);
        gpu_record(gpu, GPU_HAS_ALL_NVLINKS_LISTED, 1, line->at);
        return true;
    }
    if (text_starts(line->text, "MIG ") ||
        text_starts_nocase(line->text, "Nvlink queries are not")) {
        gpu_record(gpu, GPU_HAS_MIG, 1, line->at);
        return true;
    }
    return text_starts(line->text, "Device does not have or support");
}

static void finish(struct reading *reading, void *state)
{
    end_gpu(reading, state, false);
}

const struct line_reader SMI_NVLINK_READER = {
    .name = "nvidia-smi nvlink",
    .openers = "GL",
    .state_bytes = sizeof(struct listing),
    .read = read_line,
    .finish = finish,
};
