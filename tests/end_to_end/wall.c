#include <sched.h>
#include <unistd.h>

#include "support/profiled.h"

#define WHEN_SAMPLED UNTIL("sampler report --json 2>&1 | grep -q '\"samples\": *[1-9]'")
#define WHEN_A_SECOND_IS_IN                                                                        \
    UNTIL("sampler report --json 2>&1 | grep -q '\"seconds\": *[1-9][.0-9]*,'")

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

    ck_assert_str_eq(shell_output("%s $STAGE/targets/timed_waits", preloaded(WALL | FAST)), "ok\n");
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
    const json_t *report = shell_json("%s sleep 60 & " WHEN_A_SECOND_IS_IN
                                      "sampler report --json test.prof; kill $!; wait",
                                      preloaded(WALL));

    ck_assert_double_ge(number_at(report, "seconds"), 1);
}

START_TEST(a_thread_that_renames_itself_between_two_waits_has_its_new_name)
{
    shell_output("mkfifo silent; %s bash -c 'read -t 0.03 <>silent; printf renamed >/proc/$$/comm; "
                 "read -t 1 <>silent; true'",
                 preloaded(WALL));
    ck_assert_double_gt(number_at(report_of("--thread renamed"), "waiting_seconds"), 0.5);
}

static double running_seconds(const json_t *report)
{
    return number_at(report, "seconds") - number_at(report, "waiting_seconds");
}

/* The workload stops when its thread's CPU clock reaches the figure that it is given. */
START_TEST(time_on_the_run_queue_is_not_running_time)
{
    shell_output(
        "taskset -pc %d $$; for i in 1 2; do timeout 20 sh -c 'while :; do :; done' & done; "
        "%s $STAGE/workloads/kernel_mix 0.8; kill $(jobs -p); wait",
        sched_getcpu(), preloaded(WALL | AS_USER | (_i ? NO_PERF : 0)));
    const json_t *report = report_of("");
    const double seconds = number_at(report, "seconds");

    ck_assert_double_eq_tol(running_seconds(report) / seconds, 0.8 / seconds, 0.05);
    ck_assert_double_eq_tol(seconds / number_at(report, "elapsed_seconds"), 1, 0.05);
    ck_assert_double_gt(total_percent(report, "[runnable]"), 40);
    ck_assert_double_gt(total_percent(report_of("--focus '[runnable]'"), "main"), 90);
}

/* Not kernel_mix: a stop cuts its read of /dev/urandom short, and it gives up. */
START_TEST(time_spent_stopped_is_neither_running_nor_blocked)
{
    shell_output("%s %s & " WHEN_SAMPLED "kill -STOP $!; sleep 1; kill -CONT $!; wait",
                 preloaded(WALL), _i ? "sleep 1.8" : "$STAGE/workloads/lockstep 0.8");
    const json_t *report = report_of("");

    ck_assert_double_eq_tol(seconds_in(report, "[stopped]"), 1, 0.25);
    ck_assert_double_eq_tol(running_seconds(report), _i ? 0 : 0.8, 0.15);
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

START_TEST(a_child_has_its_waits_and_its_allocator_is_left_alone)
{
    static const char *const waits[] = {"wait_after_fork", "wait_after_forkpty",
                                        "wait_after_daemon"};

    ck_assert_str_eq(shell_output("%s %s", preloaded(WALL),
                                  _i ? "env -u LD_PRELOAD $STAGE/targets/own_allocator $LIBRARY"
                                     : "$STAGE/targets/own_allocator"),
                     "ok\n");
    const json_t *report = report_of("--focus '[waiting]'");
    for (int i = 0; i < COUNT(waits); i++)
        ck_assert_msg(seconds_in(report, waits[i]) > 0.15, "%s: %g s", waits[i],
                      seconds_in(report, waits[i]));
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("wall");
    TCase *tests = add_profiling_case(suite, "wall");

    add_test_both_ways(tests, split_of_wall_time_is_true_with_whole_stacks);
    tcase_add_test(tests, every_kind_of_wait_is_seen_as_waiting_and_left_alone);
    tcase_add_test(tests, a_thousand_idle_threads_all_have_their_time);
    tcase_add_test(tests, a_sleeping_process_can_be_read_while_it_sleeps);
    tcase_add_test(tests, a_thread_that_renames_itself_between_two_waits_has_its_new_name);
    add_test_both_ways(tests, time_on_the_run_queue_is_not_running_time);
    add_test_both_ways(tests, time_spent_stopped_is_neither_running_nor_blocked);
    tcase_add_test(tests, a_change_of_user_does_not_trip_over_the_observer);
    add_test_both_ways(tests, a_child_has_its_waits_and_its_allocator_is_left_alone);
    return suite;
}
