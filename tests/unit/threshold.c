#include "locks/threshold.h"
#include "support/suite.h"

enum { SECONDS = 10, NS_PER_WAIT = 1000 };

/* A million waits a second, of three lengths that each make up a third of the time. Each sum rests
 * on some 4,000 picks, so a tenth is six standard deviations. */
START_TEST(heavy_contention_is_sampled_without_bias)
{
    static const uint64_t lengths[] = {300, 6000, 120000}, every[] = {1, 20, 400};
    double actual[COUNT(lengths)] = {0}, estimated[COUNT(lengths)] = {0};
    int picks = 0;

    for (uint64_t step = 1; step <= SECONDS * UINT64_C(1000000); step++) {
        for (int i = 0; i < COUNT(lengths); i++) {
            if (step % every[i])
                continue;
            const uint32_t one_in = threshold_pick(lengths[i], step * NS_PER_WAIT);
            actual[i] += (double)lengths[i];
            estimated[i] += (double)lengths[i] * one_in;
            picks += one_in != 0;
        }
    }
    for (int i = 0; i < COUNT(lengths); i++)
        ck_assert_double_eq_tol(estimated[i] / actual[i], 1, 0.1);
    ck_assert_int_le(picks, 2500 * SECONDS);
}

START_TEST(rare_waits_are_all_recorded)
{
    for (uint64_t step = 1; step <= 10000; step++)
        ck_assert_uint_eq(threshold_pick(500, step * 1000000), 1);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("threshold");
    TCase *tests = add_case(suite, "threshold");

    tcase_add_test(tests, heavy_contention_is_sampled_without_bias);
    tcase_add_test(tests, rare_waits_are_all_recorded);
    return suite;
}
