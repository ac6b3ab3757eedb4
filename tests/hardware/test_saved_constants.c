/* A stored calibration slows or speeds a plan as it did, however the catalog is refitted. */
#include "support/support.h"

#include "base/doc.h"
#include "hardware/cluster_file.h"

#include <string.h>

enum { FIRST_RELEASE_NAMES = 36 };

/*
 * The log of today's ratio is within this factor of the stored one's. A refit changes the share of
 * a plan that a constant governs, but a constant that stopped acting, or acts twice, is outside.
 */
#define EFFECT_TOLERANCE 1.5

static const char *stored_path(const char *name)
{
    return source_path(arena_printf(test_arena(), "tests/hardware/stored/%s", name));
}

static const struct doc *stored(const char *name)
{
    const struct doc *doc;
    struct error error;
    assert_true(doc_parse_yaml(test_arena(), name, read_text(stored_path(name)), &doc, &error));
    return doc;
}

/* Prints what is amiss, so that one run shows every name that is. */
static bool acts_as_stored(const struct doc *entry, const char *cluster, double stored_ratio)
{
    const char *command = doc_text(entry, "command", NULL);
    const char *key = doc_text(entry, "key", NULL);
    const double ratio = number_at(answered("%s --cluster %s", command, cluster), key) /
                         number_at(answered("%s", command), key);
    const double effect = log(ratio) / log(stored_ratio);
    const bool is_close = effect >= 1 / EFFECT_TOLERANCE && effect <= EFFECT_TOLERANCE;
    if (!is_close) {
        print_error("%s multiplies %s by %.4f, and did by %.4f\n", entry->key, key, ratio,
                    stored_ratio);
    }
    return is_close;
}

static void every_released_name_acts_as_it_did(void **state)
{
    (void)state;
    const struct doc *names = stored("calibration-effects-1.yaml");
    int changed = 0;
    assert_int_equal(names->count, FIRST_RELEASE_NAMES);
    for (const struct doc *name = names->items; name < names->items + names->count; name++) {
        const struct doc *ratios = doc_get(name, "ratios");
        assert_true(ratios && ratios->count > 0);
        for (size_t i = 0; i < ratios->count; i++) {
            give_file("c.yaml", arena_printf(test_arena(), "version: 1\ncalibration:\n  %s: %s\n",
                                             name->key, ratios->items[i].key));
            changed += !acts_as_stored(name, "c.yaml", ratios->items[i].number);
        }
    }
    assert_int_equal(changed, 0);
}

static void files_that_the_first_release_wrote_act_as_they_did(void **state)
{
    (void)state;
    const struct doc *files = stored("written-effects-1.yaml");
    assert_true(files->count > 0);
    for (const struct doc *file = files->items; file < files->items + files->count; file++) {
        assert_true(acts_as_stored(file, stored_path(file->key), doc_number(file, "ratio", NAN)));
    }
}

/* The value that a line gives its constant, in a catalog that was refitted to `refitted`. */
static double value_after(const char *name, const char *saved, double refitted)
{
    struct constants *constants = constants_builtin(test_arena());
    struct cluster_file file;
    struct error error;
    const char *text =
        arena_printf(test_arena(), "version: 1\ncalibration:\n  %s: %s\n", name, saved);
    struct memory_file given = {"c.yaml", text, strlen(text)};
    assert_true(cluster_file_read(test_arena(), &(struct files){.items = &given, .count = 1},
                                  given.path, &file, &error));
    assert_contains(cluster_file_text(test_arena(), &file), text);
    struct constant *constant =
        constants_find(constants, saved_constant_name(file.calibration.items));
    constant->value = refitted;
    /* A command may read its cluster file more than once. */
    for (int i = 0; i < 2; i++) {
        assert_true(saved_constant_apply(file.calibration.items, given.path, constants, &error));
    }
    return constant->value;
}

static void a_saved_constant_follows_a_refit(void **state)
{
    (void)state;
    /* The first release had 0.9 and 0.01 for these. Today's bounds do not hold the result. */
    const char *by_ratio = "collective.torus_efficiency";
    const char *by_difference = "collective.congestion_per_level";
    assert_near(value_after(by_ratio, "0.81", 0.9), 0.81, 0);
    assert_near(value_after(by_ratio, "0.81", 0.8), 0.72, 1e-12);
    assert_near(value_after(by_ratio, "{value: 0.95, catalog: 1}", 0.8), 0.76, 1e-12);
    assert_near(value_after(by_difference, "0.02", 0.015), 0.025, 1e-12);
    assert_near(value_after(by_difference, "{value: 0.004, catalog: 0}", 0.01), 0.014, 1e-12);
    assert_true(value_after(by_difference, "0", 0.005) == 0);
    /* No release saved this one, so a person's number for it stands as written. */
    assert_near(value_after("collective.tcp_hop_us", "40", 30), 40, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_released_name_acts_as_it_did),
        cmocka_unit_test(files_that_the_first_release_wrote_act_as_they_did),
        cmocka_unit_test(a_saved_constant_follows_a_refit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
