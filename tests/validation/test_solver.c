#include "support/support.h"

#include "fit/solver.h"

enum { POINTS = 40 };

/* A latency and a rate, both off their priors, with the third unknown playing no part. */
static const double TRUTH[] = {1.2, -0.8, 0};

static double time_at(const double *position, int point)
{
    return exp(0.3 * position[0]) + pow(2, (point - POINTS / 2.0) / 3) * exp(0.2 * position[1]);
}

static void evaluate(void *context, const double *position, double *errors)
{
    const double *outlier_factor = context;
    for (int i = 0; i < POINTS; i++) {
        const double measured = time_at(TRUTH, i) * (i % 5 == 0 ? *outlier_factor : 1);
        errors[i] = log(time_at(position, i) / measured);
    }
}

static const double *solve(double outlier_factor, double weight, double upper, const bool *movable)
{
    const struct problem problem = {
        3, POINTS, (double[]){-3, -3, -3}, (double[]){upper, 3, 3}, evaluate, &outlier_factor};
    double weights[POINTS];
    for (int i = 0; i < POINTS; i++) {
        weights[i] = weight;
    }
    const struct estimate start = estimate_start(test_arena(), &problem);
    assert_true(estimate_leverage(&problem, weights, &start, 2) == 0);
    const struct objective objective = {weights, movable};
    return estimate_solve(test_arena(), &problem, &objective, &start, NULL).position;
}

static void the_truth_is_found_despite_outliers(void **state)
{
    (void)state;
    const double *position = solve(5, 30, 3, NULL);
    assert_near(position[0], TRUTH[0], 0.02);
    assert_near(position[1], TRUTH[1], 0.02);
    assert_true(position[2] == 0);
}

static void bounds_and_fixed_unknowns_hold(void **state)
{
    (void)state;
    assert_near(solve(1, 30, 0.5, NULL)[0], 0.5, 1e-12);
    assert_true(solve(1, 30, 3, (bool[]){true, false, true})[1] == 0);
}

static void weak_evidence_stays_near_the_prior(void **state)
{
    (void)state;
    const double moved = solve(1, 0.05, 3, NULL)[0];
    assert_true(moved > 0 && moved < TRUTH[0] / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_truth_is_found_despite_outliers),
        cmocka_unit_test(bounds_and_fixed_unknowns_hold),
        cmocka_unit_test(weak_evidence_stays_near_the_prior),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
