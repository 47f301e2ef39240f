/* `dump`, and recording by pausing threads. */
#include <math.h>

#include "support/profiled.h"

#define RECORD "$STAGE/sampler record -o test.prof"
#define STARTED "& target=$!; trap 'kill -9 $target 2>/dev/null' EXIT; " UNTIL("[ -e ready ]")
#define STUCK(idlers)                                                                              \
    "$STAGE/parts/stuck " idlers                                                                   \
    " " STARTED UNTIL("[ $(sampler dump $target | grep -c 'for mutex') = 5 ]")

static const char *bare(void)
{
    return restricted(AS_USER | NO_PERF);
}

static const json_t *thread_called(const json_t *dump, const char *name)
{
    const json_t *threads = json_object_get(dump, "threads");

    for (size_t i = 0; i < json_array_size(threads); i++) {
        if (strcmp(text_at(json_array_get(threads, i), "name"), name) == 0)
            return json_array_get(threads, i);
    }
    ck_abort_msg("no thread is called %s", name);
    return NULL;
}

static const char *frames_of(const json_t *thread)
{
    return json_dumps(json_object_get(thread, "frames"), 0);
}

START_TEST(a_dump_names_the_deadlock_and_each_owner)
{
    NEEDS_PAUSES;
    const json_t *dump = shell_json("%s " STUCK("3") "%s $STAGE/sampler dump --json $target",
                                    restricted(AS_USER), bare());
    const json_t *left = thread_called(dump, "left"), *right = thread_called(dump, "right");
    const json_t *cycles = json_object_get(dump, "deadlocks");
    ck_assert_uint_eq(json_array_size(json_object_get(dump, "threads")), 8);
    ck_assert_double_eq(number_at(left, "mutex_owner"), number_at(right, "tid"));
    ck_assert_double_eq(number_at(right, "mutex_owner"), number_at(left, "tid"));
    ck_assert_double_eq(number_at(thread_called(dump, "behind"), "mutex_owner"),
                        number_at(left, "tid"));
    ck_assert_uint_eq(json_array_size(cycles), 1);
    ck_assert_uint_eq(json_array_size(json_array_get(cycles, 0)), 2);
    assert_contains(frames_of(left), "take_both");
    ck_assert_str_eq(text_at(thread_called(dump, "spinner"), "state"), "running");
    assert_contains(frames_of(thread_called(dump, "spinner")), "\"spin\"");
}

START_TEST(a_stopped_process_is_dumped_and_stays_stopped)
{
    NEEDS_PAUSES;
    const char *dump = shell_output(STUCK("20") "kill -STOP $target; " UNTIL(
        "! grep -q ') [RS]' /proc/$target/task/*/stat") "sampler dump $target; "
                                                        "grep State /proc/$target/status");
    assert_contains(dump, "20 threads");
    assert_contains(dump, "spin  stuck.c:");
    assert_contains(dump, "Deadlock");
    assert_contains(dump, "T (stopped)");
}

START_TEST(a_process_that_waited_is_said_to_and_where)
{
    NEEDS_PAUSES;
    shell_output(STUCK("0") "%s " RECORD " -p $target -- sleep 0.3", restricted(_i ? NO_PERF : 0));
    const char *said = shell("sampler report test.prof").err;
    assert_contains(said, "mostly waited");
    assert_contains(said, "take_both (deadlocked)");
}

START_TEST(the_wall_clock_counts_each_threads_time)
{
    NEEDS_PAUSES;
    shell_output(STUCK("0") RECORD " -p $target --clock wall --duration 0.5s");
    const json_t *report = report_of("");
    ck_assert_double_eq_tol(total_percent(report, "take_both"), 50, 2);
    ck_assert_double_eq_tol(total_percent(report, "queue_behind"), 25, 2);
    ck_assert_double_gt(number_at(report, "seconds"), 1);
}

/* Its work repeats at the interval. With 700 samples or more, 8 points are over 4 deviations. */
START_TEST(a_static_command_is_sampled_without_perf_events)
{
    NEEDS_PAUSES;
    const char *truth = shell_output(
        "%s " RECORD " --interval 2ms $STAGE/parts/static_split --slice 2 --seconds 2", bare());
    const json_t *report = report_of("");
    ck_assert_str_eq(text_at(report, "clock"), "ptrace");
    ck_assert_double_lt(largest_error(truth, report), 8);
    ck_assert_double_gt(share_of_whole_stacks(report), 0.98);
}

START_TEST(children_and_exec_are_followed)
{
    static const char *const functions[] = {"burn_in_old_thread", "burn_in_old_child",
                                            "burn_in_new_thread", "burn_in_new_child",
                                            "burn_after_exec"};

    NEEDS_PAUSES;
    shell_output("$STAGE/parts/watched " STARTED "%s " RECORD " --interval 1ms -p $target",
                 restricted(NO_PERF));
    const json_t *report = report_of("");
    for (int i = 0; i < COUNT(functions); i++)
        ck_assert_msg(fabs(seconds_in(report, functions[i]) - 0.1) < 0.07, "%s has %g s",
                      functions[i], seconds_in(report, functions[i]));
}

START_TEST(several_processes_are_recorded_together)
{
    NEEDS_PAUSES;
    shell_output("sleep 30 & one=$!; sleep 30 & two=$!; sleep 30 & " RECORD
                 " --clock wall -p $one -p $two,$! --duration 0.1s; kill $one $two $!");
    ck_assert_uint_ge(json_array_size(json_object_get(report_of(""), "processes")), 3);
}

#define UNAWARE "$STAGE/parts/unaware " STARTED
#define RECORD_OFTEN RECORD " --interval 200us -p $target"

/* The lock is held until sampler's child has ended too. */
START_TEST(the_program_notices_nothing_even_if_sampler_is_killed)
{
    NEEDS_PAUSES;
    const char *said = shell_output(
        UNAWARE "for i in 1 2 3 4 5; do flock lock %s timeout -s KILL 0.4$i " RECORD_OFTEN
                "; done; "
                "flock lock %s " RECORD_OFTEN " --duration 1s; touch done; wait $target",
        restricted(NO_PERF), restricted(NO_PERF));
    ck_assert_str_eq(said, "ok\n");
    ck_assert_double_gt(number_at(report_of(""), "samples"), 20);
}

START_TEST(a_pause_cuts_no_long_call_short)
{
    NEEDS_PAUSES;
    shell_output("cc -O2 -static -D_GNU_SOURCE -I$ROOT/tests/programs "
                 "$ROOT/tests/programs/targets/unwrapped_waits.c -o static");
    ck_assert_str_eq(shell_output("%s sampler record -o test.prof --interval 500us -- ./static",
                                  restricted(NO_PERF)),
                     "ok\n");
    ck_assert_double_gt(number_at(report_of(""), "samples"), 20);
}

START_TEST(python_frames_are_read_from_a_running_process)
{
    NEEDS_PAUSES;
    SKIP_UNLESS(shell("python3 -c ''").status == 0, "there is no python3");
    const json_t *dump = shell_json(
        "python3 $ROOT/tests/programs/python/attached.py " STARTED RECORD
        " -p $target --duration 1s; sampler dump --json $target; touch done; wait $target");
    assert_contains(frames_of(thread_called(dump, "a resting thread")), "\"rest\"");
    ck_assert_double_gt(total_percent(report_of(""), "compute"), 70);
}

START_TEST(what_is_not_one_process_is_refused)
{
    ck_assert_int_eq(shell("sampler dump").status, 2);
    assert_contains(shell("sampler dump nginx").err, "not a process id");
    assert_contains(shell("true & wait; sampler dump $!").err, "no such process");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("attach");
    TCase *tests = add_profiling_case(suite, "attach");

    tcase_add_test(tests, a_dump_names_the_deadlock_and_each_owner);
    tcase_add_test(tests, a_stopped_process_is_dumped_and_stays_stopped);
    add_test_both_ways(tests, a_process_that_waited_is_said_to_and_where);
    tcase_add_test(tests, the_wall_clock_counts_each_threads_time);
    tcase_add_test(tests, a_static_command_is_sampled_without_perf_events);
    tcase_add_test(tests, children_and_exec_are_followed);
    tcase_add_test(tests, several_processes_are_recorded_together);
    tcase_add_test(tests, the_program_notices_nothing_even_if_sampler_is_killed);
    tcase_add_test(tests, a_pause_cuts_no_long_call_short);
    tcase_add_test(tests, python_frames_are_read_from_a_running_process);
    tcase_add_test(tests, what_is_not_one_process_is_refused);
    return suite;
}
