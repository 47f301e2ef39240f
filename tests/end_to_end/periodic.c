/* Work that repeats in step with the scheduler's tick, and the hrtimer clock. The tick alone is 20
 * to 70 points off on each of these loops. */
#include <stdlib.h>

#include "support/targets.h"

#define LOOP "$STAGE/workloads/frame_loop "

/* Four standard deviations of 1,500 independent samples. These are more even than that. */
#define TOLERANCE 5

static const struct trial {
    const char *arguments;
    int conditions;
} trials[] = {
    {"2 1000 spin", NO_PERF},   {"3 1000 timerfd", NO_PERF}, {"3 4000 condition", NO_PERF},
    {"3 20000 sleep", NO_PERF}, {"2 4000 sleep 3", NO_PERF}, {"3 4000 sleep 1 100", NO_PERF},
    {"3 4000 condition", 0},    {"3 1000 timerfd", 0},
};

static double samples_a_second(const json_t *report)
{
    return number_at(report, "samples") / number_at(report, "seconds");
}

static double margin_of_first(const json_t *report)
{
    const json_t *first = json_array_get(json_object_get(report, "functions"), 0);

    return number_at(first, "margin_percent");
}

static bool can_trap_calls(void)
{
    return shell("$STAGE/parts/dispatch_is_allowed").status == 0;
}

#define NEEDS_HRTIMER() SKIP_UNLESS(can_trap_calls(), "this kernel has no Syscall User Dispatch")

START_TEST(each_stage_gets_its_true_share)
{
    const int conditions = AS_USER | trials[_i].conditions;

    SKIP_UNLESS(perf_is_allowed(conditions) || can_trap_calls(), "this machine has only the tick");
    const struct outcome run = shell("%s " LOOP "%s", preloaded(conditions), trials[_i].arguments);
    const json_t *report = report_of("");

    ck_assert_msg(run.status == 0, "%s", run.err);
    ck_assert_str_eq(text_at(report, "clock"), perf_is_allowed(conditions) ? "perf" : "hrtimer");
    const double error = largest_error(run.out, report);
    ck_assert_msg(error <= TOLERANCE, "%s is off by %.1f points", trials[_i].arguments, error);
    ck_assert_double_ge(samples_a_second(report), 900);
    ck_assert_double_eq_tol(number_at(report, "seconds") / run.cpu_seconds, 1, 0.05);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.99);
}

START_TEST(the_hrtimer_follows_the_interval)
{
    NEEDS_HRTIMER();
    shell_output("%s SAMPLER_INTERVAL=250us $STAGE/demo/split --slice 10 --seconds 1",
                 preloaded(AS_USER | NO_PERF));
    ck_assert_double_eq_tol(samples_a_second(report_of("")), 4000, 400);
}

/* The timer is off during a call, whose time the CPU clock gives. */
START_TEST(long_system_calls_get_their_true_share)
{
    NEEDS_HRTIMER();
    const char *truth =
        shell_output("%s $STAGE/workloads/kernel_mix 3 16", preloaded(AS_USER | NO_PERF));
    const json_t *report = report_of("");

    ck_assert_str_eq(text_at(report, "clock"), "hrtimer");
    ck_assert_double_le(largest_error(truth, report), TOLERANCE);
}

/* Workers of xz and of many thread pools block every signal. */
START_TEST(threads_that_block_sigsys_get_the_hrtimer)
{
    NEEDS_HRTIMER();
    const json_t *report = check_target("tests/programs/targets/blocked_signals.c", NO_PERF, "");

    ck_assert_str_eq(text_at(report, "clock"), "hrtimer");
}

START_TEST(a_thread_that_sleeps_is_not_woken)
{
    NEEDS_HRTIMER();
    const char *switches = shell_output(
        "%s perl -e '$i++ while (times)[0] < 0.1; sub switches { open my $f, q(/proc/self/status); "
        "(map /^voluntary\\D+(\\d+)/, <$f>)[0] } $before = switches(); sleep 1; "
        "print switches() - $before'",
        preloaded(NO_PERF));

    ck_assert_int_le(strtol(switches, NULL, 10), 10);
}

/* A spinning loop is found out by the few samples that catch it reading the time. */
static const struct on_tick {
    const char *command;
    const char *reason;
} on_tick[] = {
    {"SAMPLER_CLOCK=itimer " LOOP "2 5000 sleep", "itimer clock"},
    {"SAMPLER_CLOCK=itimer " LOOP "8 1000 spin", "itimer clock"},
    {LOOP "8 1000 spin 1 4", "many system calls"},
    {"bash -c 'trap \"\" SYS; exec " LOOP "2 5000 condition'", "SIGSYS"},
};

START_TEST(a_thread_left_on_the_tick_has_no_narrow_margin)
{
    shell_output("%s %s", preloaded(NO_PERF), on_tick[_i].command);
    const json_t *report = report_of("");
    const char *shown = shell_output("COLUMNS=300 sampler report 2>&1");

    ck_assert_double_ge(margin_of_first(report), 50);
    assert_contains(shown, "in lockstep");
    assert_contains(shown, on_tick[_i].reason);
}

static const char *const out_of_step[] = {LOOP "2 3137 sleep", "$STAGE/workloads/kernel_mix 1"};

START_TEST(other_work_on_the_tick_keeps_its_margins)
{
    shell_output("%s SAMPLER_CLOCK=itimer %s", preloaded(0), out_of_step[_i]);
    assert_lacks(shell_output("COLUMNS=300 sampler report 2>&1"), "may run in lockstep");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("periodic");
    TCase *tests = add_profiling_case(suite, "periodic");

    tcase_add_loop_test(tests, each_stage_gets_its_true_share, 0, COUNT(trials));
    tcase_add_test(tests, the_hrtimer_follows_the_interval);
    tcase_add_test(tests, long_system_calls_get_their_true_share);
    tcase_add_test(tests, threads_that_block_sigsys_get_the_hrtimer);
    tcase_add_test(tests, a_thread_that_sleeps_is_not_woken);
    tcase_add_loop_test(tests, a_thread_left_on_the_tick_has_no_narrow_margin, 0, COUNT(on_tick));
    tcase_add_loop_test(tests, other_work_on_the_tick_keeps_its_margins, 0, COUNT(out_of_step));
    return suite;
}
