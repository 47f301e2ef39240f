/* Reports against the split that each workload measures by its own clock. Every run is long enough
 * for its tolerance to be over four standard deviations of the sampling error. */
#include <stdlib.h>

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
    assert_lacks(shell_output("COLUMNS=300 sampler report 2>&1"), "in lockstep");
}

START_TEST(perf_clock_gives_a_true_millisecond_out_of_step_with_periodic_work)
{
    SKIP_UNLESS(perf_is_allowed(AS_USER), "this machine denies perf events");
    const char *truth = shell_output("%s $STAGE/workloads/lockstep 6", preloaded(AS_USER));
    const json_t *report = report_of("");

    ck_assert_str_eq(text_at(report, "clock"), "perf");
    ck_assert_double_ge(number_at(report, "samples") / number_at(report, "seconds"), 950);
    ck_assert_double_le(largest_error(truth, report), 2.5);
}

START_TEST(tick_clock_says_that_it_is_coarse_and_why)
{
    shell_output(
        "trap '' SYS; %s SAMPLER_INTERVAL=250us $STAGE/demo/split --slice 10 --seconds 0.5",
        preloaded(NO_PERF));
    const json_t *report = report_of("");
    const struct outcome shown = shell("sampler report");

    ck_assert_double_eq(number_at(report, "interval_ns"), 250000);
    ck_assert_double_ge(number_at(report, "achieved_interval_ns"), 900000);
    assert_contains(shown.err, "coarser");
    assert_contains(shown.out, "seccomp");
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

static const struct {
    const char *interval;
    int seconds;
} other_intervals[] = {{"50us", 3}, {"20ms", 6}};

START_TEST(other_intervals_keep_the_total)
{
    const struct outcome run =
        shell("%s SAMPLER_INTERVAL=%s $STAGE/demo/split --slice 10 --seconds %d", preloaded(0),
              other_intervals[_i].interval, other_intervals[_i].seconds);

    check_seconds(report_of(""), run);
}

START_TEST(our_own_signals_are_not_shown_as_the_programs_kernel_time)
{
    shell("%s SAMPLER_INTERVAL=200us perl -e 'alarm 2; 1 while 1'", preloaded(0));
    const json_t *report = report_of("");

    ck_assert_double_gt(total_percent(report, "main"), 90);
    ck_assert_double_lt(total_percent(report, "[kernel]"), 3);
}

/* Beside its faults, in_page_faults has a loop and two system calls. */
START_TEST(page_faults_are_told_from_system_calls)
{
    const char *truth =
        shell_output("%s $STAGE/workloads/kernel_mix 4", preloaded(AS_USER | (_i ? NO_PERF : 0)));
    const json_t *report = report_of("");
    const double own_seconds = strtod(strrchr(truth, ' '), NULL);
    const double the_rest = self_percent(report, "in_page_faults") + total_percent(report, "mmap") +
                            total_percent(report, "munmap");

    ck_assert_double_eq_tol(total_percent(report, "[page fault]") + the_rest, 100 * own_seconds / 4,
                            7);
    const json_t *faults = report_of("--focus '[page fault]'");
    ck_assert_double_gt(total_percent(faults, "in_page_faults"), 97);
    ck_assert_double_eq_tol(total_percent(faults, "[kernel]"), 100, 0.01);
}

START_TEST(a_thread_that_meets_every_tick_gets_only_its_own_time)
{
    const struct outcome run =
        shell("trap '' SYS; %s $STAGE/workloads/across_ticks 1", preloaded(NO_PERF));

    ck_assert_double_eq_tol(number_at(report_of(""), "seconds"), run.cpu_seconds, 0.08);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("accuracy");
    TCase *lengthy = add_profiling_case(suite, "long"), *brief = add_profiling_case(suite, "short");
    TCase *threads = add_profiling_case(suite, "threads"),
          *demo = add_profiling_case(suite, "demo");

    tcase_add_loop_test(lengthy, split_and_total_match_the_programs_own_clock, 0, 2);
    tcase_add_loop_test(demo, split_and_total_match_the_programs_own_clock, 2, 3);
    tcase_add_loop_test(brief, split_and_total_match_the_programs_own_clock, 3, 4);
    tcase_add_test(brief, perf_clock_gives_a_true_millisecond_out_of_step_with_periodic_work);
    tcase_add_test(brief, tick_clock_says_that_it_is_coarse_and_why);
    tcase_add_loop_test(brief, other_intervals_keep_the_total, 0, COUNT(other_intervals));
    tcase_add_test(brief, our_own_signals_are_not_shown_as_the_programs_kernel_time);
    add_test_both_ways(brief, page_faults_are_told_from_system_calls);
    tcase_add_test(lengthy, a_thread_that_meets_every_tick_gets_only_its_own_time);
    tcase_add_loop_test(threads, split_and_total_match_the_programs_own_clock, 4, COUNT(trials));
    tcase_add_test(threads, itimer_alone_gives_the_split_and_the_total);
    return suite;
}
