#include "hardware/saved_constants.h"

#include "base/doc.h"
#include "base/number.h"

static const struct doc *first_release_of(const struct saved_constant *saved)
{
    return doc_get(doc_builtin("first-calibration"), saved->name);
}

const char *saved_constant_name(const struct saved_constant *saved)
{
    return doc_text(first_release_of(saved), "now", saved->name);
}

/* The constant as `saved` was measured against it. */
static struct constant baseline_of(const struct saved_constant *saved, const struct constant *now)
{
    if (isnan(saved->catalog)) {
        const struct doc *first = first_release_of(saved);
        return (struct constant){.value = doc_number(first, "value", now->uncalibrated),
                                 .min = doc_number(first, "min", now->min),
                                 .max = doc_number(first, "max", now->max)};
    }
    /* Its bounds were not saved, so it may be as far away as today's are from each other. */
    const double then = saved->catalog;
    const bool by_ratio = now->min > 0;
    return (struct constant){.value = then,
                             .min = by_ratio ? then / (now->max / now->min) : 0,
                             .max = by_ratio ? then * (now->max / now->min) : then + now->max};
}

bool saved_constant_apply(const struct saved_constant *saved, const char *path,
                          struct constants *constants, struct error *error)
{
    struct constant *constant = constants_find(constants, saved_constant_name(saved));
    if (!constant) {
        return FAIL_AT(error, path, saved->line,
                       "calibration: unknown constant '%.100s'; remove this line", saved->name);
    }
    constant->uncalibrated = number_or(constant->uncalibrated, constant->value);
    if (saved->catalog < (constant->min > 0 ? constant->min * MICRO : 0)) {
        return FAIL_AT(error, path, saved->line,
                       "calibration: %s cannot have had a catalog value of %s", saved->name,
                       number_exact(saved->catalog).text);
    }
    const struct constant then = baseline_of(saved, constant);
    if (saved->value < then.min || saved->value > then.max) {
        return FAIL_AT(error, path, saved->line, "calibration: %s must be from %s to %s, not %s",
                       saved->name, number_exact(then.min).text, number_exact(then.max).text,
                       number_exact(saved->value).text);
    }
    constant->value = then.min > 0
                          ? saved->value * (constant->uncalibrated / then.value)
                          : max_of(0, saved->value + (constant->uncalibrated - then.value));
    return true;
}
