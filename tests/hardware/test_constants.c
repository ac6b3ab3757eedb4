/* Every constant of catalog/constants/ says where it comes from, and has bounds. */
#include "support/support.h"

#include "base/doc.h"
#include "base/text.h"

#define FOLDER "constants/"

static const char *const KEYS[] = {"value",   "prior",      "min",   "max", "origin",
                                   "sources", "calibrated", "basis", NULL};
static const char *const ORIGINS[] = {"measured", "assumed", "hand-tuned", "fitted", NULL};

static void for_each_constant(void (*check)(const struct doc *entry, const char *path))
{
    size_t count = 0;
    for (const struct builtin_doc *doc = BUILTIN_DOCS; doc->name; doc++) {
        for (size_t i = 0; text_starts(doc->name, FOLDER) && i < doc->root->count; i++, count++) {
            check(&doc->root->items[i], doc->name);
        }
    }
    assert_true(count > 0);
    assert_int_equal(count, constants_builtin(test_arena())->count);
}

static bool has_origin(const struct doc *entry, const char *origin)
{
    return text_equal(doc_text(entry, "origin", ""), origin);
}

static void check_tags(const struct doc *entry, const char *path)
{
    struct error error;
    if (!doc_check_keys(entry, path, KEYS, &error)) {
        fail_msg("%s", error.message);
    }
    if (name_index(doc_text(entry, "origin", ""), ORIGINS) == UNSET ||
        !*doc_text(entry, "basis", "")) {
        fail_msg("%s: %s needs an origin and a basis", path, entry->key);
    }
    if (has_origin(entry, "fitted") != (doc_get(entry, "prior") != NULL)) {
        fail_msg("%s: %s needs a prior if it is fitted, and only then", path, entry->key);
    }
}

static void every_constant_has_an_origin_and_a_basis(void **state)
{
    (void)state;
    for_each_constant(check_tags);
}

static void every_constant_lies_within_its_bounds(void **state)
{
    (void)state;
    const struct constants *constants = constants_builtin(test_arena());
    for (size_t i = 0; i < constants->count; i++) {
        const struct constant *constant = &constants->items[i];
        if (!(constant->min < constant->max &&
              constant->min <= min_of(constant->value, constant->prior) &&
              max_of(constant->value, constant->prior) <= constant->max)) {
            fail_msg("%s", constant->name);
        }
    }
}

static bool is_known_source(const char *id)
{
    struct arena *arena = test_arena();
    for (const struct builtin_doc *doc = BUILTIN_DOCS; doc->name; doc++) {
        if (text_ends(doc->name, "sources") && doc_get(doc_get(doc->root, "sources"), id)) {
            return true;
        }
    }
    if (text_ends(id, ".csv")) {
        return file_kind(NULL, source_path(arena_printf(arena, "validation/%s", id))) == PATH_FILE;
    }
    const struct text_list rows =
        text_split(arena, read_text(source_path("validation/sources.csv")), '\n');
    for (size_t i = 1; i < rows.count; i++) {
        const char *after_table = strchr(rows.items[i], ',');
        if (after_table && text_starts(after_table, arena_printf(arena, ",%s,", id))) {
            return true;
        }
    }
    return false;
}

static void check_sources(const struct doc *entry, const char *path)
{
    const struct doc *sources = doc_get(entry, "sources");
    const size_t count = sources ? sources->count : 0;
    if (count == 0 && !has_origin(entry, "assumed")) {
        fail_msg("%s: %s has no list of sources", path, entry->key);
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_known_source(sources->items[i].text)) {
            fail_msg("%s: %s cites the unknown %s", path, entry->key, sources->items[i].text);
        }
    }
}

static void every_constant_is_assumed_or_rests_on_known_sources(void **state)
{
    (void)state;
    assert_false(is_known_source("no-such-source"));
    for_each_constant(check_sources);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_constant_has_an_origin_and_a_basis),
        cmocka_unit_test(every_constant_lies_within_its_bounds),
        cmocka_unit_test(every_constant_is_assumed_or_rests_on_known_sources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
