#include "hardware/constants.h"

#include "base/doc.h"
#include "base/text.h"

#define CONSTANTS_FOLDER "constants/"

/* One pass over the fields, as doc_get() is slow to find that a key is absent. */
static struct constant constant_of(const char *name, const struct doc *entry)
{
    struct constant constant = {
        .name = name, .value = NAN, .uncalibrated = NAN, .prior = NAN, .min = NAN, .max = NAN};
    for (const struct doc *field = entry->items; field < entry->items + entry->count; field++) {
        if (text_equal(field->key, "value")) {
            constant.value = field->number;
        } else if (text_equal(field->key, "min")) {
            constant.min = field->number;
        } else if (text_equal(field->key, "max")) {
            constant.max = field->number;
        } else if (text_equal(field->key, "prior")) {
            constant.prior = field->number;
        } else if (text_equal(field->key, "origin")) {
            constant.fitted = text_equal(field->text, "fitted");
        } else if (text_equal(field->key, "calibrated")) {
            constant.calibrated = field->number != 0;
        }
    }
    constant.prior = number_or(constant.prior, constant.value);
    return constant;
}

static void add_area(struct arena *arena, struct constants *constants, const char *area,
                     const struct doc *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct doc *entry = &entries->items[i];
        *LIST_PUSH(arena, constants) =
            constant_of(arena_printf(arena, "%s.%s", area, entry->key), entry);
    }
}

struct constants *constants_builtin(struct arena *arena)
{
    struct constants *constants = ARENA_NEW(arena, struct constants);
    for (const struct builtin_doc *doc = BUILTIN_DOCS; doc->name; doc++) {
        if (text_starts(doc->name, CONSTANTS_FOLDER)) {
            add_area(arena, constants, doc->name + strlen(CONSTANTS_FOLDER), doc->root);
        }
    }
    return constants;
}

struct constants *constants_copy(struct arena *arena, const struct constants *constants)
{
    struct constants *copy = ARENA_NEW(arena, struct constants);
    copy->items = ARENA_ARRAY(arena, struct constant, constants->count);
    copy->count = copy->capacity = constants->count;
    memcpy(copy->items, constants->items, constants->count * sizeof *copy->items);
    return copy;
}

/* Looks from `start` to the end, then from the beginning. */
static struct constant *find_from(const struct constants *constants, size_t start, const char *name)
{
    for (size_t i = start; i < start + constants->count; i++) {
        struct constant *constant =
            &constants->items[i < constants->count ? i : i - constants->count];
        if (text_equal(constant->name, name)) {
            return constant;
        }
    }
    return NULL;
}

struct constant *constants_find(const struct constants *constants, const char *name)
{
    return find_from(constants, 0, name);
}

void constants_fill(const struct constants *constants, const struct constant_field *fields,
                    void *values)
{
    /* Fields mostly follow the catalog's order, so the next is just after the last. */
    size_t next = 0;
    for (const struct constant_field *field = fields; field->name; field++) {
        const struct constant *constant = find_from(constants, next, field->name);
        const double value = constant ? constant->value : NAN;
        memcpy((char *)values + field->offset, &value, sizeof value);
        next = constant ? (size_t)(constant - constants->items) + 1 : next;
    }
}
