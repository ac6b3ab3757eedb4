#include "support/support.h"

#include "fit/intervals.h"

enum { ROWS = 1000, SOURCES = 5 };

/* Log ratios spread evenly over -0.5 to 0.5, dealt to the sources in turn. */
static struct samples even_samples(void)
{
    struct samples samples = {0};
    for (size_t i = 0; i < ROWS; i++) {
        *LIST_PUSH(test_arena(), &samples) =
            (struct sample){(double)i / ROWS - 0.5, i % SOURCES, "dense"};
    }
    return samples;
}

static void each_tail_is_a_little_under_a_tenth(void **state)
{
    (void)state;
    const struct samples samples = even_samples();
    const struct interval interval = interval_of(&samples, NULL, NO_SOURCE);
    const double reach = 0.5 - 0.1 * SOURCES / (SOURCES + 1);
    assert_near(-interval.low, reach, 0.01);
    assert_near(interval.high, reach, 0.01);
    assert_int_equal(interval.sources, SOURCES);
}

static void a_wild_source_sets_no_bound_once_left_out(void **state)
{
    (void)state;
    struct samples samples = even_samples();
    const struct interval before = interval_of(&samples, NULL, NO_SOURCE);
    for (size_t i = 0; i < ROWS / SOURCES; i++) {
        *LIST_PUSH(test_arena(), &samples) = (struct sample){3, SOURCES, "moe"};
    }
    const struct interval all = interval_of(&samples, NULL, NO_SOURCE);
    assert_near(all.high, 3, 0);
    assert_near(interval_of(&samples, NULL, SOURCES).high, before.high, 0);
    /* One source is too few for a regime of its own. */
    assert_near(interval_of(&samples, "moe", NO_SOURCE).low, all.low, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tail_is_a_little_under_a_tenth),
        cmocka_unit_test(a_wild_source_sets_no_bound_once_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
