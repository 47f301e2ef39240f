/* Where sampler is the program's parent, neither the program nor what started it can tell. */
#include <signal.h>
#include <unistd.h>

#include "support/profiled.h"

#define RECORD "$STAGE/sampler record -o test.prof --outside "
#define COUNTER "$STAGE/parts/counts_signals"
#define WHEN_READY UNTIL("[ -e ready ]")
#define LASTING "$STAGE/parts/watched lasting"
#define WHEN_SAMPLED UNTIL("sampler report --flat test.prof 2>&1 | grep -q burn_until_done")
#define WHEN_ALL_ENDED UNTIL("! sampler report test.prof | grep -q 'still running'")
#define IS_STOPPED(pid) "grep -q 'State:.T' /proc/" pid "/status"
#define NEEDS_PERF SKIP_UNLESS(perf_is_allowed(0), "perf events are denied")

static const char *const parents[] = {
    RECORD,
    "$STAGE/sampler record --runs 1 -o runs ",
    "$STAGE/sampler record --runs 1 -o runs --outside ",
};

static const struct {
    int number;
    const char *mode, *sending, *expected;
} signals[] = {
    {SIGTERM, "", "kill -TERM $!", "1\n"},
    {SIGTERM, "", "kill -TERM -- -$!", "1\n"},
    {SIGTERM, "group", ":", "1\n"},
    {SIGTERM, "apart", "kill -TERM -- -$!", "1\n"},
    {SIGTSTP, "", "kill -TSTP $!", "1\n"},
    {SIGPIPE, "", "kill -PIPE $!", "1\n"},
    {40, "", "kill -40 -- -$!; kill -40 $!; kill -40 -- -$!", "3\n"},
};

START_TEST(a_signal_arrives_once)
{
    const int row = _i / COUNT(parents);

    NEEDS_PERF;
    const struct outcome run = shell("set -m; %s" COUNTER " %d %s & " WHEN_READY "%s; wait $!",
                                     parents[_i % COUNT(parents)], signals[row].number,
                                     signals[row].mode, signals[row].sending);
    ck_assert_str_eq(run.out, signals[row].expected);
}

/* As `pkill sampler` does, among the processes of this test. */
START_TEST(a_signal_to_all_of_that_name_arrives_once)
{
    NEEDS_PERF;
    ck_assert_str_eq(shell_output(RECORD COUNTER
                                  " %d & " WHEN_READY
                                  "for pid in $(cat /proc/$!/task/$!/children) $!; do "
                                  "grep -q sampler /proc/$pid/{comm,cmdline} && [ $pid != $(cat "
                                  "ready) ] && all+=\" $pid\"; done; kill $all; wait $!",
                                  SIGTERM),
                     "1\n");
}

START_TEST(a_signal_for_the_parent_reaches_it)
{
    NEEDS_PERF;
    ck_assert_str_eq(
        shell_output("trap 'echo heard' USR1; %s" COUNTER " %d parent; :", parents[_i], SIGUSR1),
        "0\nheard\n");
}

START_TEST(it_stops_and_continues_with_the_program)
{
    static const char *const continued[] = {"$!", "-$!", "$(cat ready)"};

    NEEDS_PERF;
    for (int i = 0; i < COUNT(continued); i++)
        ck_assert_str_eq(shell_output("rm -f ready; setsid %s" COUNTER " %d & " WHEN_READY
                                      "kill -STOP $(cat ready); " //
                                      UNTIL(IS_STOPPED("$!"))
                                          IS_STOPPED("$!") " && kill -CONT -- %s; " //
                                      UNTIL("! " IS_STOPPED("$!")) "kill -USR1 $!; wait $!",
                                      parents[_i], SIGUSR1, continued[i]),
                         "1\n");
}

START_TEST(the_recorders_own_failures_stay_with_it)
{
    NEEDS_PERF;
    const struct outcome run =
        shell("(ulimit -f 1; " RECORD "--interval 100us $STAGE/targets/errno_kept) 2>&1 | cat");
    assert_contains(run.out, "ok\n");
    assert_contains(run.out, "cannot write");
    ck_assert_str_eq(
        shell_output(
            "exec 3>&1; { $STAGE/sampler record --outside -o /dev/full sh -c "
            "'$STAGE/parts/static_split --seconds 1 >/dev/null; echo ok >&3'; } 2>&1 | true"),
        "ok\n");
}

START_TEST(sigkill_to_the_group_leaves_the_profile)
{
    NEEDS_PERF;
    shell("set -m; " RECORD LASTING " & " WHEN_SAMPLED "kill -KILL -- -$!; " WHEN_ALL_ENDED);
    assert_lacks(shell_output("sampler report test.prof"), "still running");
    ck_assert_double_gt(total_percent(report_of(""), "burn_until_done"), 50);
}

static const struct {
    const char *closing, *redirection;
} pipes[] = {{">&-", ""}, {"2>&-", "2>&1 >/dev/null"}, {"7>&-", "7>&1 >/dev/null"}};

START_TEST(a_pipe_ends_when_the_program_closes_it)
{
    NEEDS_PERF;
    shell_output(RECORD
                 "bash -c 'exec %s; " UNTIL("[ -e ended ]") "[ -e ended ] && : >seen' %s | "
                                                            "{ cat; : >ended; }; [ -e seen ]",
                 pipes[_i].closing, pipes[_i].redirection);
}

START_TEST(a_disk_can_be_reused_and_unmounted)
{
    NEEDS_PERF;
    SKIP_UNLESS(shell("unshare -rm true").status == 0, "no mount namespace can be made");
    shell_output("export SAMPLER_STORE=$PWD/store; mkdir disk; unshare -rm sh -ec 'mount -t tmpfs "
                 "-o size=3m none disk; cd disk; "
                 "exec $STAGE/sampler record --outside -o ../test.prof sh -ec \"cd ..; for n in 1 "
                 "2 3 4 5 6 7 8; do "
                 "cp $STAGE/parts/static_split disk; disk/static_split --slice 5 --seconds 0.1; "
                 "rm disk/*; done; umount disk\"'");
    const json_t *report = shell_json("SAMPLER_STORE=$PWD/store sampler report --json test.prof");
    ck_assert_double_gt(total_percent(report, "main"), 80);
}

START_TEST(a_binary_that_no_process_has_is_released)
{
    NEEDS_PERF;
    shell_output(
        "cp $STAGE/parts/static_split gone; " RECORD
        "bash -c './gone --slice 5 --seconds 0.1; rm gone; "
        "held() { for pid in $(cat /proc/$PPID/task/$PPID/children); do ls -lL /proc/$pid/fd; done "
        "2>&1 | grep -qw $(stat -c %%s $STAGE/parts/static_split); }; " UNTIL("! held") "! held'");
}

START_TEST(a_daemon_is_followed_and_the_command_returns)
{
    NEEDS_PERF;
    const struct outcome run =
        shell("said=$(" RECORD "sh -c 'setsid -f " LASTING " >/dev/null 2>&1; exit 3' 2>&1); "
              "status=$?; " WHEN_SAMPLED "touch done; " WHEN_ALL_ENDED "exit $status");
    const json_t *report = report_of("");
    const char *processes = json_dumps(json_object_get(report, "processes"), 0);

    ck_assert_int_eq(run.status, 3);
    ck_assert_double_gt(total_percent(report, "burn_until_done"), 50);
    assert_contains(processes, "exit 3");
    assert_lacks(processes, "still running");
    assert_lacks(processes, "kept running");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("stand_in");
    TCase *tests = add_profiling_case(suite, "stand_in");

    tcase_add_loop_test(tests, a_signal_arrives_once, 0, COUNT(signals) * COUNT(parents));
    tcase_add_test(tests, a_signal_to_all_of_that_name_arrives_once);
    tcase_add_loop_test(tests, a_signal_for_the_parent_reaches_it, 0, COUNT(parents));
    tcase_add_loop_test(tests, it_stops_and_continues_with_the_program, 0, COUNT(parents));
    tcase_add_test(tests, the_recorders_own_failures_stay_with_it);
    tcase_add_test(tests, sigkill_to_the_group_leaves_the_profile);
    tcase_add_loop_test(tests, a_pipe_ends_when_the_program_closes_it, 0, COUNT(pipes));
    tcase_add_test(tests, a_disk_can_be_reused_and_unmounted);
    tcase_add_test(tests, a_binary_that_no_process_has_is_released);
    tcase_add_test(tests, a_daemon_is_followed_and_the_command_returns);
    return suite;
}
