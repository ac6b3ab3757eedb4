#include "study.h"

#include "base/doc.h"
#include "base/number.h"
#include "base/text.h"
#include "commands/kernel/question.h"

enum { LIMIT_BYTES = 64 << 20 };

#define FIELD(name)                                                                                \
    {                                                                                              \
#name, offsetof(struct kernel_profile, name)                                               \
    }
static const struct constant_field FIELDS[] = {FIELD(floor),         FIELD(rate),
                                               FIELD(bandwidth),     FIELD(l2_mb),
                                               FIELD(boost),         FIELD(ramp),
                                               FIELD(rows),          FIELD(tail),
                                               FIELD(depth_ns),      FIELD(input_passes),
                                               FIELD(output_passes), FIELD(small_tile),
                                               FIELD(softmax),       FIELD(splits),
                                               FIELD(merge_us),      FIELD(head_us),
                                               FIELD(unshared_ps),   FIELD(sort_us),
                                               FIELD(large_tile),    FIELD(wide_expert),
                                               FIELD(slot_passes),   {0}};
_Static_assert(COUNT_OF(FIELDS) <= MAX_BOUNDS + 1, "a kind may use every field");

static bool read_bound(const struct doc *entry, const char *path, struct bound *out,
                       struct error *error)
{
    const struct constant_field *field = FIELDS;
    while (field->name && !text_equal(field->name, entry->key)) {
        field++;
    }
    *out = (struct bound){entry->key, field->offset, doc_number(entry, "prior", NAN),
                          doc_number(entry, "min", NAN), doc_number(entry, "max", NAN)};
    return (field->name && out->min <= out->prior && out->prior < out->max) ||
           FAIL(error, "%s:%d: %s must be a field of a profile, with min <= prior < max", path,
                entry->line, entry->key);
}

bool read_bounds(struct study *study, const char *catalog, struct error *error)
{
    const char *path = arena_printf(study->arena, "%s/kernels/bounds.yaml", catalog);
    char *text = NULL;
    const struct doc *root = NULL;
    if (!file_read(study->arena, NULL, path, LIMIT_BYTES, &text, error) ||
        !doc_parse_yaml(study->arena, path, text, &root, error)) {
        return false;
    }
    for (int kind = 0; kind < PROFILED_KINDS; kind++) {
        const struct doc *entries = doc_get(doc_get(root, "bounds"), KERNEL_KIND_NAMES[kind]);
        struct bounds *bounds = &study->bounds[kind];
        if (!entries || entries->kind != DOC_MAP || entries->count > MAX_BOUNDS) {
            return FAIL(error, "%s has no bounds for %s", path, KERNEL_KIND_NAMES[kind]);
        }
        for (; bounds->count < entries->count; bounds->count++) {
            if (!read_bound(&entries->items[bounds->count], path, &bounds->items[bounds->count],
                            error)) {
                return false;
            }
        }
    }
    return true;
}

/* A row's cells are the flags of `ridge kernel`, so the fit sees what the command would. */
static bool read_row(struct study *study, struct run *run, const struct text_list *header,
                     const struct text_list *cells, struct timing *out)
{
    const struct command *command = command_find("kernel", run->error);
    struct settings settings = {0};
    double measured_us = NAN;
    out->source = "";
    for (size_t i = 0; i < cells->count && i < header->count; i++) {
        const char *cell = cells->items[i];
        if (text_equal(header->items[i], "source")) {
            out->source = arena_copy(study->arena, cell);
        } else if (text_equal(header->items[i], "measured:time_us")) {
            measured_us = number_parse(cell, &measured_us) ? measured_us : NAN;
        } else if (*cell && !command_set(run->arena, command, &settings, header->items[i], cell,
                                         run->error)) {
            return false;
        }
    }
    struct kernel_question question;
    struct run asked = *run;
    asked.settings = &settings;
    asked.report = report_new(run->arena, command->name);
    if (!kernel_question_read(&asked, &question)) {
        return false;
    }
    out->accelerator = arena_copy(study->arena, question.cluster.accelerator.id);
    out->compute_capability = question.cluster.accelerator.compute_capability;
    out->device = device_of(&question.cluster, run->constants, question.library);
    out->kernel = question.kernel;
    out->key = kernel_set_key(&out->device.kernels, out->kernel.kind, kernel_variant(&out->kernel));
    out->measured_s = measured_us * MICRO;
    return measured_us > 0 || FAIL(run->error, "measured:time_us must be a number above 0");
}

bool read_timings(struct study *study, const char *path, bool is_fitted, struct error *error)
{
    char *text = NULL;
    if (!file_read(study->arena, NULL, path, LIMIT_BYTES, &text, error)) {
        return false;
    }
    const struct text_list lines = text_split(study->arena, text, '\n');
    const struct text_list header =
        text_split(study->arena, lines.count ? lines.items[0] : "", ',');
    struct error cause = {0};
    struct run run = {.error = &cause, .constants = constants_builtin(study->arena)};
    for (size_t i = 1; i < lines.count; i++) {
        if (!*lines.items[i]) {
            continue;
        }
        run.arena = arena_child(study->arena);
        const struct text_list cells = text_split(run.arena, lines.items[i], ',');
        struct timing timing = {.is_fitted = is_fitted};
        if (!read_row(study, &run, &header, &cells, &timing)) {
            return FAIL(error, "%s:%zu: %s", path, i + 1, cause.message);
        }
        arena_free(run.arena);
        *LIST_PUSH(study->arena, &study->timings) = timing;
        if (text_list_find(&study->accelerators, timing.accelerator) >= study->accelerators.count) {
            *LIST_PUSH(study->arena, &study->accelerators) = timing.accelerator;
        }
    }
    return true;
}
