/* `record --locks`, on libc's locks. */
#include <stdlib.h>

#include "support/locks.h"
#include "support/targets.h"

#define RECORD_MIX "%s$STAGE/sampler record --locks -o test.prof $STAGE/workloads/lock_mix "
#define PRELOAD_LOCKS "LD_PRELOAD=$LIBRARY:$STAGE/libsampler-locks.so"

static const char *const kinds[] = {"mutex",  "recursive", "robust", "timed",
                                    "reader", "writer",    "c11"};

START_TEST(waiter_and_holders_match_the_programs_clock)
{
    const char *truth = shell_output(RECORD_MIX "%s 1.5", restricted(_i % FAST), kinds[_i]);

    assert_delays_are_true(truth, 0.05);
    ck_assert_double_ge(share_like("--value delay", ";in_waiter"), 0.95);
    ck_assert_double_ge(share_like("--value delay_caused", "main;.*in_(long|short)_hold"), 0.95);
    ck_assert_double_eq(share_like("--value delay_caused", "in_nested_hold|in_uncontended"), 0);
}

/* Its waits may last under a microsecond, of which the program's own clock takes a good part. */
START_TEST(a_crowds_waits_are_all_charged_to_holders)
{
    const double waited = atof(shell_output(RECORD_MIX "crowd 1 | cut -d' ' -f2", restricted(0)));
    const double delay = number_at(report_of("--value delay"), "seconds");

    ck_assert_double_eq_tol(delay / waited, 0.85, 0.3);
    ck_assert_double_eq_tol(number_at(report_of("--value delay_caused"), "seconds") / delay, 1,
                            0.15);
}

static const char *const hard_cases[] = {"tests/programs/targets/mutex_kinds.c",
                                         "tests/programs/targets/mutex_left_behind.c"};

START_TEST(every_kind_of_mutex_behaves_as_it_did)
{
    check_target(hard_cases[_i / 2], _i % 2 ? AS_USER | NO_PERF | FAST : 0, PRELOAD_LOCKS);
    ck_assert_double_gt(number_at(report_of("--value delay_caused"), "seconds"), 0);
}

START_TEST(the_wrappers_do_nothing_alone_or_when_turned_off)
{
    ck_assert_str_eq(
        shell_output("LD_PRELOAD=$STAGE/libsampler-locks.so $STAGE/targets/mutex_kinds"), "ok\n");
    check_target(hard_cases[0], 0, PRELOAD_LOCKS " SAMPLER_LOCKS=off");
    assert_contains(shell("sampler report --value delay test.prof").err, "--locks");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("locks");
    TCase *tests = add_profiling_case(suite, "locks");

    tcase_add_loop_test(tests, waiter_and_holders_match_the_programs_clock, 0, COUNT(kinds));
    tcase_add_test(tests, a_crowds_waits_are_all_charged_to_holders);
    tcase_add_loop_test(tests, every_kind_of_mutex_behaves_as_it_did, 0, 2 * COUNT(hard_cases));
    tcase_add_test(tests, the_wrappers_do_nothing_alone_or_when_turned_off);
    return suite;
}
