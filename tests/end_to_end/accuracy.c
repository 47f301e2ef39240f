/* Reports against the split that each workload measures by its own clock. Every run is long enough
 * for its tolerance to be over four standard deviations of the sampling error. */
#include "support/profiled.h"

static const struct trial {
    const char *command;
    int conditions;
    double tolerance; /* in points */
} trials[] = {
    {"workloads/kernel_mix 20", AS_USER, 2.5},
    {"workloads/kernel_mix 11", AS_USER | NO_PERF, 4},
    {"demo/split --slice 100 --seconds 6", AS_USER, 1},
    {"workloads/brief_threads 8", AS_USER | NO_PERF, 4},
    {"workloads/brief_threads 6", AS_USER, 4},
    {"workloads/thread_mix 5", AS_USER, 2.5},
    {"workloads/thread_mix 4", AS_USER | NO_PERF, 4},
};

static void check_seconds(const json_t *report, struct outcome run)
{
    ck_assert_double_eq_tol(number_at(report, "seconds") / run.cpu_seconds, 1, 0.03);
}

START_TEST(split_and_total_match_the_programs_own_clock)
{
    const struct trial *trial = &trials[_i];
    const struct outcome run = shell("%s $STAGE/%s", preloaded(trial->conditions), trial->command);
    const json_t *report = report_of("");

    ck_assert_int_eq(run.status, 0);
    const double error = largest_error(run.out, report);
    ck_assert_msg(error <= trial->tolerance, "%s is off by %.2f points", trial->command, error);
    check_seconds(report, run);
    ck_assert_double_eq(number_at(report, "lost_samples"), 0);
}

/* Where the kernel denies perf events, the report has to say that it may be wrong. */
START_TEST(perf_clock_gives_a_true_millisecond_out_of_step_with_periodic_work)
{
    const char *truth = shell_output("%s $STAGE/workloads/lockstep 6", preloaded(AS_USER));
    const json_t *report = report_of("");

    if (perf_is_allowed(AS_USER)) {
        ck_assert_str_eq(text_at(report, "clock"), "perf");
        ck_assert_double_ge(number_at(report, "samples") / number_at(report, "seconds"), 950);
        ck_assert_double_le(largest_error(truth, report), 2.5);
    } else {
        assert_contains(shell("sampler report").err, "in step");
    }
}

START_TEST(tick_clock_says_that_it_is_coarse_and_why)
{
    shell_output("%s SAMPLER_INTERVAL=250us $STAGE/demo/split --slice 10 --seconds 0.5",
                 preloaded(NO_PERF));
    const json_t *report = report_of("");
    const char *warnings = shell("sampler report").err;

    ck_assert_double_eq(number_at(report, "interval_ns"), 250000);
    ck_assert_double_ge(number_at(report, "achieved_interval_ns"), 900000);
    assert_contains(warnings, "coarser");
    assert_contains(warnings, "seccomp");
}

START_TEST(itimer_alone_gives_the_split_and_the_total)
{
    const struct outcome run =
        shell("%s SAMPLER_CLOCK=itimer $STAGE/workloads/thread_mix 4", preloaded(AS_USER));
    const json_t *report = report_of("");

    ck_assert_str_eq(text_at(report, "clock"), "itimer");
    ck_assert_double_le(largest_error(run.out, report), 10);
    ck_assert_double_eq_tol(number_at(report, "seconds") / run.cpu_seconds, 1, 0.1);
}

START_TEST(other_intervals_keep_the_total)
{
    static const char *const intervals[] = {"50us", "20ms"};
    const struct outcome run =
        shell("%s SAMPLER_INTERVAL=%s $STAGE/demo/split --slice 10 --seconds 3", preloaded(0),
              intervals[_i]);

    check_seconds(report_of(""), run);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("accuracy");
    TCase *lengthy = add_profiling_case(suite, "long"), *brief = add_profiling_case(suite, "short");
    TCase *threads = add_profiling_case(suite, "threads");

    tcase_add_loop_test(lengthy, split_and_total_match_the_programs_own_clock, 0, 2);
    tcase_add_loop_test(brief, split_and_total_match_the_programs_own_clock, 2, 4);
    tcase_add_test(brief, perf_clock_gives_a_true_millisecond_out_of_step_with_periodic_work);
    tcase_add_test(brief, tick_clock_says_that_it_is_coarse_and_why);
    tcase_add_loop_test(brief, other_intervals_keep_the_total, 0, 2);
    tcase_add_loop_test(threads, split_and_total_match_the_programs_own_clock, 4, COUNT(trials));
    tcase_add_test(threads, itimer_alone_gives_the_split_and_the_total);
    return suite;
}
