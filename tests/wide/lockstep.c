/* The warning about work that repeats in step with the scheduler's tick. The cycles are in step, or
 * out of it, at each of the kernel's rates: 100, 250, 300 and 1000 ticks a second. */
#include "support/profiled.h"

static const struct trial {
    const char *command;
    bool is_in_step;
} trials[] = {
    {"workloads/paced nanoseconds 10000 2.2", true},
    {"workloads/paced microseconds 2000 2.2", true},
    {"workloads/paced timespec 500 2.2", true},
    {"workloads/across_ticks 2", true},
    {"workloads/paced microseconds 1013 0.7", false},
    {"workloads/paced nanoseconds 100000 0.7", false},
    {"workloads/paced drifting 1000 0.7", false},
    {"demo/split --slice 20 --seconds 0.7", false},
};

static bool is_warned_of(const char *command, int conditions)
{
    shell_output("%s $STAGE/%s", preloaded(conditions), command);
    return strstr(shell_output("COLUMNS=300 sampler report 2>&1 >/dev/null"), "in step");
}

START_TEST(the_tick_warns_of_just_the_work_that_is_in_step)
{
    ck_assert_int_eq(is_warned_of(trials[_i].command, NO_PERF), trials[_i].is_in_step);
}

START_TEST(perf_events_need_no_warning)
{
    SKIP_UNLESS(perf_is_allowed(0), "this machine denies perf events");
    ck_assert(!is_warned_of("workloads/lockstep 0.7", 0));
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("lockstep");
    TCase *tests = add_profiling_case(suite, "lockstep");

    tcase_add_loop_test(tests, the_tick_warns_of_just_the_work_that_is_in_step, 0, COUNT(trials));
    tcase_add_test(tests, perf_events_need_no_warning);
    return suite;
}
