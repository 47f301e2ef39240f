#include <unistd.h>

#include "support/profiled.h"

START_TEST(split_of_wall_time_is_true_with_whole_stacks)
{
    const char *truth =
        shell_output("%s $STAGE/%s 6", preloaded(WALL | AS_USER | (_i ? NO_PERF : 0)),
                     _i ? "parts/waiting_unoptimised" : "workloads/waiting");
    const json_t *report = report_of("");

    ck_assert_str_eq(text_at(report, "clock"), "wall");
    ck_assert_double_le(largest_error(truth, report), 2);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.99);
    ck_assert_double_eq_tol(number_at(report, "seconds"), 6.05, 0.25);
}

START_TEST(every_kind_of_wait_is_seen_as_waiting_and_left_alone)
{
    static const char *const kinds[] = {"sleep",     "poll",      "select", "epoll",
                                        "semaphore", "condition", "socket"};

    ck_assert_str_eq(shell_output("%s $STAGE/hosts/timed_waits", preloaded(WALL | FAST)), "ok\n");
    const json_t *report = report_of("--focus '[waiting]'");
    for (int i = 0; i < COUNT(kinds); i++) {
        char name[64];
        snprintf(name, sizeof name, "wait_in_%s", kinds[i]);
        ck_assert_msg(seconds_in(report, name) > 0.06, "%s: %g s", name, seconds_in(report, name));
    }
}

START_TEST(a_thousand_idle_threads_all_have_their_time)
{
    shell_output("%s $STAGE/workloads/crowd idle 1000 2", preloaded(WALL));
    const json_t *report = report_of("");

    ck_assert_uint_eq(json_array_size(json_object_get(report, "threads")), 1001);
    ck_assert_double_ge(seconds_in(report, "in_idle_thread"), 0.9 * 1000 * 2);
    ck_assert_double_eq(number_at(report, "lost_samples"), 0);
}

START_TEST(a_sleeping_process_can_be_read_while_it_sleeps)
{
    const json_t *report = shell_json(
        "%s sleep 30 & sleep 2; sampler report --json test.prof; kill $!; wait", preloaded(WALL));

    ck_assert_double_ge(number_at(report, "seconds"), 1);
}

/* setpriv keeps its capabilities across a change of user, in the calling thread alone. */
START_TEST(a_change_of_user_does_not_trip_over_the_observer)
{
    shell_output("%s setpriv --reuid=%d --regid=%d %s true", preloaded(WALL),
                 getuid() ? (int)getuid() : 65534, getuid() ? (int)getgid() : 65534,
                 getuid() ? "--keep-groups" : "--clear-groups");
    ck_assert_str_eq(
        text_at(json_array_get(json_object_get(report_of(""), "processes"), 0), "ended"), "exit 0");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("wall");
    TCase *tests = add_profiling_case(suite, "wall");

    tcase_add_loop_test(tests, split_of_wall_time_is_true_with_whole_stacks, 0, 2);
    tcase_add_test(tests, every_kind_of_wait_is_seen_as_waiting_and_left_alone);
    tcase_add_test(tests, a_thousand_idle_threads_all_have_their_time);
    tcase_add_test(tests, a_sleeping_process_can_be_read_while_it_sleeps);
    tcase_add_test(tests, a_change_of_user_does_not_trip_over_the_observer);
    return suite;
}
