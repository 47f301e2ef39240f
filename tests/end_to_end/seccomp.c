/* Seccomp filters: when perf events are used, and when the profile ends. */
#include "support/profiled.h"

#define FILTERED "$STAGE/parts/filtered "
#define RECORD "sampler record -o test.prof "
#define WORK "$STAGE/demo/split --slice 10 --seconds 0.2"

static const struct trial {
    const char *command;
    bool has_perf;
} trials[] = {
    {FILTERED "allow " RECORD WORK, true},
    {FILTERED "allow env --ignore-signal=CHLD " RECORD WORK, true},
    {FILTERED "allow env LD_PRELOAD=$LIBRARY SAMPLER_OUTPUT=test.prof SAMPLER_CLOCK=perf " WORK,
     true},
    {FILTERED "allow env LD_PRELOAD=$LIBRARY SAMPLER_OUTPUT=test.prof " WORK, false},
    {FILTERED "kill " RECORD WORK, false},
    {FILTERED "allow " RECORD FILTERED "kill " WORK, false},
    {FILTERED "allow " RECORD FILTERED "later", false},
};

START_TEST(perf_events_are_used_only_where_no_filter_kills)
{
    SKIP_UNLESS(perf_is_allowed(0), "this machine denies perf events");
    shell_output("ulimit -c $(ulimit -Hc); %s", trials[_i].command);
    ck_assert_str_eq(shell_output("ls"), "test.prof\n");
    ck_assert_int_eq(strcmp(text_at(report_of(""), "clock"), "perf") == 0, trials[_i].has_perf);
    if (!trials[_i].has_perf)
        assert_contains(shell_output("sampler report"), "seccomp");
}

START_TEST(the_command_does_not_hear_of_the_child_that_tried)
{
    ck_assert_str_eq(shell_output(FILTERED "kill env --block-signal=CHLD " RECORD
                                           "grep ShdPnd /proc/self/status"),
                     "ShdPnd:\t0000000000000000\n");
}

START_TEST(the_report_warns_just_where_a_sandbox_ended_sampling)
{
    shell_output(RECORD "$STAGE/targets/seccomp_allow_list");
    assert_contains(shell("sampler report").err, "asked for a sandbox");
    shell_output(RECORD "$STAGE/targets/seccomp_kills");
    assert_lacks(shell("sampler report").err, "asked for a sandbox");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("seccomp");
    TCase *tests = add_profiling_case(suite, "seccomp");

    tcase_add_loop_test(tests, perf_events_are_used_only_where_no_filter_kills, 0, COUNT(trials));
    tcase_add_test(tests, the_command_does_not_hear_of_the_child_that_tried);
    tcase_add_test(tests, the_report_warns_just_where_a_sandbox_ended_sampling);
    return suite;
}
