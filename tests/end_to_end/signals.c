/* The program's signals, waits and calls are as they are without the library. */
#include "support/targets.h"

static const struct {
    const char *variables;
    const char *arguments;
} rains[] = {
    {"SAMPLER_TOGGLE=USR2", "$(kill -l USR2) unnoticed"},
    {"SAMPLER_TOGGLE=USR2", "$(kill -l USR2) unnoticed threads"},
    {"SAMPLER_TOGGLE=USR2", "$(kill -l USR2) handled"},
    {"", "$(kill -l PROF) ignored"},
    {"", "$(kill -l PROF) blocked threads"},
    {"", "$(kill -l USR1) handled threads"},
};

START_TEST(only_a_handled_signal_changes_how_long_a_wait_lasts)
{
    ck_assert_str_eq(shell("%s %s $STAGE/parts/every_wait %s", preloaded(0), rains[_i].variables,
                           rains[_i].arguments)
                         .out,
                     "ok\n");
}

START_TEST(the_itimer_wakes_no_sleeping_thread)
{
    ck_assert_str_eq(
        shell("%s SAMPLER_CLOCK=itimer $STAGE/targets/timer_callback", preloaded(0)).out, "ok\n");
}

START_TEST(a_child_inherits_an_ignored_toggle)
{
    ck_assert_str_eq(
        shell_output("%s SAMPLER_TOGGLE=HUP nohup env -i sh -c 'kill -HUP $$; echo alive'",
                     preloaded(0)),
        "alive\n");
}

START_TEST(a_linked_program_catches_no_signal_until_it_starts)
{
    ck_assert_str_eq(shell("$STAGE/parts/late_start").out, "ok\n");

    const json_t *report = report_of("");
    ck_assert_double_ge(seconds_in(report, "burn_in_starter"), LEAST_SECONDS);
    ck_assert_double_ge(seconds_in(report, "burn_in_early_worker"), LEAST_SECONDS);
    ck_assert_double_ge(seconds_in(report, "burn_in_early_sleeper"), LEAST_SECONDS);
}

START_TEST(stacks_leave_the_wrappers_out)
{
    shell_output("%s sleep 0.3", preloaded(WALL));

    const char *modules =
        shell_output("sampler report --json --focus 'clock_nanosleep*' test.prof");
    assert_contains(modules, "libc.so");
    assert_lacks(modules, "libsampler");
}

/* Versions at one address are one function. Those that librt once had are left to libc, and so are
 * the conditions from before 2003. */
START_TEST(a_wrapped_call_has_each_version_that_differs)
{
    ck_assert_str_eq(
        shell_output(
            "symbols() { nm -D --defined-only \"$1\" | awk '$2 != \"A\"' | tr -s @ @; }; "
            "symbols $LIBRARY | cut -d' ' -f3 >ours; "
            "symbols $(cc -print-file-name=libc.so.6) | tr @ ' ' | awk '"
            "  NR == FNR { ours[$1]; sub(/@.*/, \"\"); wrapped[$1]; next }"
            "  $3 in wrapped { if (!seen[$3, $1]++) kinds[$3]++; versions[$3 \"@\" $4] = $3 }"
            "  END { for (v in versions) if (kinds[versions[v]] > 1) print v in ours ? \"kept\" : "
            "v }"
            "' ours - | sort -u | grep -vxE '"
            "timer_create@GLIBC_2.(2.5|3.3)|pthread_cond_(timed)?wait@GLIBC_2.2.5'"),
        "kept\n");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("signals");
    TCase *tests = add_profiling_case(suite, "signals");

    tcase_add_loop_test(tests, only_a_handled_signal_changes_how_long_a_wait_lasts, 0,
                        COUNT(rains));
    tcase_add_test(tests, the_itimer_wakes_no_sleeping_thread);
    tcase_add_test(tests, a_child_inherits_an_ignored_toggle);
    tcase_add_test(tests, a_linked_program_catches_no_signal_until_it_starts);
    tcase_add_test(tests, stacks_leave_the_wrappers_out);
    tcase_add_test(tests, a_wrapped_call_has_each_version_that_differs);
    return suite;
}
