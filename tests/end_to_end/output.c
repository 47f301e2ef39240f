/* Where the profile goes, and what happens when it cannot. */
#include "support/profiled.h"

#define BRIEF "$STAGE/demo/split --slice 5 --seconds 0.1"
#define PRELOAD "env LD_PRELOAD=$LIBRARY"

static void check_runs_on_with_one_line(struct outcome run, const char *first, const char *second)
{
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.out, "thirdMethod");
    ck_assert_msg(count_lines(run.err) == 1, "not one line: %s", run.err);
    assert_contains(run.err, first);
    assert_contains(run.err, second);
}

START_TEST(default_name_has_program_and_pid_and_is_private)
{
    const struct outcome run = shell(PRELOAD " " BRIEF " >/dev/null & wait; "
                                             "stat -c %%a sampler-split-$!.prof; ls | wc -l");

    ck_assert_str_eq(run.out, "600\n1\n");
    ck_assert_str_eq(run.err, "");
}

START_TEST(pattern_and_folder_are_resolved_at_start)
{
    shell_output("mkdir '50%%p' && cd 5* && " PRELOAD " SAMPLER_OUTPUT=%%n.%%h.%%t.%%%% true && "
                 "ls true.$(uname -n).$(date -u +%%Y%%m%%d)T??????Z.%%");
    shell_output("mkdir out && " PRELOAD " SAMPLER_OUTPUT=out sh -c 'cd /; " BRIEF "; true'");
    ck_assert_str_eq(shell_output("ls out | sed 's/[0-9]//g'"), "sampler-sh-.prof\n");
    ck_assert_double_gt(number_at(shell_json("sampler report --json out"), "seconds"), 0.05);
}

START_TEST(percent_p_gives_each_process_a_file)
{
    shell_output(PRELOAD " SAMPLER_OUTPUT=p%%p.prof sh -c 'cd /; " BRIEF "; " BRIEF "; true'");
    ck_assert_str_eq(shell_output("ls"), shell_output("ls p[0-9]*.prof"));
    ck_assert_int_eq(count_lines(shell_output("ls")), 3);
}

START_TEST(an_earlier_file_is_kept_as_old)
{
    shell_output("echo precious >test.prof && %s " BRIEF, preloaded(0));
    ck_assert_str_eq(shell_output("cat test.prof.old"), "precious\n");
    ck_assert_double_gt(number_at(report_of(""), "samples"), 0);
}

START_TEST(a_run_whose_file_was_set_aside_follows_it)
{
    shell_output("mkfifo go; %s bash -c 'exec {n}<go; rm go; read -u $n; eval \"exec $(cut -d: -f5 "
                 "<<<$SAMPLER_RUN)>&-\"; $STAGE/targets/exit_direct; true' & exec 5>go; %s " BRIEF
                 "; exec 5>&-; wait",
                 preloaded(0), preloaded(0));
    ck_assert_double_gt(total_percent(report_of(""), "secondMethod") +
                            total_percent(report_of(""), "firstMethod"),
                        0);
    ck_assert_double_eq(total_percent(report_of(""), "burn_before_exit"), 0);
    ck_assert_double_gt(
        total_percent(shell_json("sampler report --json test.prof.old"), "burn_before_exit"), 80);
}

static const char *const recorders[] = {"sampler record", "sampler record --outside"};

#define NEEDS_RECORDER SKIP_UNLESS(_i == 0 || perf_is_allowed(0), "perf events are denied")

/* Each waits at the gate, so that they surely overlap. $1 is a shell, under any name. */
#define START_ALL(names)                                                                           \
    "mkfifo gate; exec 5<>gate; for name in " names "; do ln -sf /bin/sh $name; "                  \
    "%s -o job.prof -- ./$name -c 'echo >>ready; read line <&5; " BRIEF "; true' & done; "         \
    "until [ \"$(wc -l <ready)\" = 6 ]; do sleep 0.01; done; seq 6 >&5; wait"

static int count_workers(const char *files)
{
    return count_lines(shell_output("for file in %s; do sampler report --json $file | "
                                    "grep -o '\"name\": *\"split\"'; done",
                                    files));
}

START_TEST(a_default_name_replaces_no_file)
{
    NEEDS_RECORDER;
    SKIP_UNLESS(shell("unshare -rpf --mount-proc true").status == 0,
                "there are no user namespaces");
    shell_output("for run in 1 2 3 4; do unshare -rpf --mount-proc %s -- " BRIEF " & done; wait",
                 recorders[_i]);
    ck_assert_int_eq(count_lines(shell_output("ls sampler-split-*.prof")), 4);
    ck_assert_int_eq(count_workers("*"), 4);
}

START_TEST(runs_of_a_program_that_start_at_once_share_the_file)
{
    NEEDS_RECORDER;
    shell_output("echo precious >job.prof; " START_ALL("a a a a a a"), recorders[_i]);
    ck_assert_int_eq(count_workers("job.prof"), 6);
    ck_assert_str_eq(shell_output("cat job.prof.*"), "precious\n");
}

START_TEST(a_file_that_is_being_written_is_never_replaced)
{
    NEEDS_RECORDER;
    shell_output(START_ALL("a b c d e f"), recorders[_i]);
    ck_assert_int_eq(count_workers("job.prof*"), 6);
}

START_TEST(runs_that_hold_no_descriptor_keep_their_files_too)
{
    shell_output("ulimit -n 64; " START_ALL("a b c d e f"), recorders[0]);
    ck_assert_int_eq(count_workers("job.prof*"), 6);
}

START_TEST(a_daemon_that_was_left_behind_draws_in_no_later_run)
{
    shell_output("mkfifo gate; exec 5<>gate; for run in 1 2; do sampler record -o job.prof -- "
                 "sh -c '" BRIEF "; read line <&5 &' >/dev/null 2>&1; done; seq 2 >&5");
    ck_assert_int_eq(count_workers("job.prof"), 1);
    ck_assert_int_eq(count_workers("job.prof.old"), 1);
}

START_TEST(runs_that_rotate_at_once_lose_nothing)
{
    shell_output("for run in 1 2 3 4; do sampler record --rotate 1m -o job.prof -- " BRIEF
                 " & done; wait");
    ck_assert_int_eq(count_workers("."), 4);
}

START_TEST(the_closing_line_follows_the_file)
{
    const char *run =
        "mkdir -p out; script -qec '%s -o out/a.prof -- sh -c \"%s; true\"' /dev/null";

    NEEDS_RECORDER;
    assert_contains(shell_output(run, recorders[_i], "mv out moved"), "/moved/a.prof");
    const char *line = shell_output(run, recorders[_i], "rm -r out");
    assert_contains(line, "a.prof was removed");
    assert_lacks(line, "sampler report");
}

static const char *const settings[][2] = {
    {"SAMPLER_INTERVAL=10", "ambiguous"},       {"SAMPLER_INTERVAL=1us", "between"},
    {"SAMPLER_CLOCK=$'\\e[2J'", "\"?[2J\""},    {"SAMPLER_START=later", "starting now"},
    {"SAMPLER_TOGGLE=KILL", "reserved signal"}, {"SAMPLER_KEEP=3", "SAMPLER_ROTATE"},
};

START_TEST(a_wrong_setting_gets_one_line_for_the_whole_run)
{
    const struct outcome run =
        shell("%s %s sh -c '" BRIEF "; true'", preloaded(0), settings[_i][0]);

    check_runs_on_with_one_line(run, "SAMPLER_", settings[_i][1]);
    ck_assert_double_eq(number_at(report_of(""), "interval_ns"), 1e6);
}

static const char *const paths[][2] = {
    {"no/such/folder.prof", "No such file"},
    {"/proc/self/status/x", "Not a directory"},
    {"/sampler-test.prof", "denied"},
    {"/dev/full", "No space"},
};

START_TEST(a_file_that_cannot_be_written_gets_one_line)
{
    const struct outcome run =
        shell("%s SAMPLER_OUTPUT=%s sh -c '" BRIEF "; true'", preloaded(AS_USER), paths[_i][0]);

    check_runs_on_with_one_line(run, paths[_i][0], paths[_i][1]);
}

START_TEST(a_file_size_limit_cuts_the_profile_and_not_the_program)
{
    const struct outcome run = shell(
        "ulimit -f 2; %s $STAGE/workloads/kernel_mix 2 | sed s/in_/thirdMethod/", preloaded(0));

    check_runs_on_with_one_line(run, "test.prof", "too large");
    assert_contains(shell("sampler report").err, "RLIMIT_FSIZE");
    ck_assert_double_gt(number_at(report_of(""), "lost_samples"), 0);
}

START_TEST(small_chunks_leave_room_to_say_that_the_limit_was_reached)
{
    shell("ulimit -f 2; %s SAMPLER_INTERVAL=50ms $STAGE/workloads/lockstep 3 | cat", preloaded(0));
    assert_contains(shell("sampler report").err, "RLIMIT_FSIZE");
}

START_TEST(a_closed_pipe_on_stderr_raises_no_sigpipe)
{
    ck_assert_int_eq(
        shell("mkfifo pipe; exec 5<>pipe 6>pipe 5<&-; %s SAMPLER_CLOCK=wrong true 2>&6",
              preloaded(0))
            .status,
        0);
}

START_TEST(a_terminal_gets_one_closing_line_with_the_whole_count)
{
    const char *line = shell_output(
        "script -qec \"%s sh -c '" BRIEF " >/dev/null; true'\" /dev/null", preloaded(0));
    char count[64];

    snprintf(count, sizeof count, "sampler: %.0f samples", number_at(report_of(""), "samples"));
    ck_assert_int_eq(count_lines(line), 1);
    assert_contains(line, count);
    assert_contains(line, "sampler report /");
}

START_TEST(the_tool_does_not_profile_itself)
{
    shell_output("%s true && cp test.prof kept && %s sampler report && cmp test.prof kept",
                 preloaded(0), preloaded(0));
    ck_assert_str_eq(shell_output("ls"), "kept\ntest.prof\n");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("output");
    TCase *tests = add_profiling_case(suite, "output");

    tcase_add_test(tests, default_name_has_program_and_pid_and_is_private);
    tcase_add_test(tests, pattern_and_folder_are_resolved_at_start);
    tcase_add_test(tests, percent_p_gives_each_process_a_file);
    tcase_add_test(tests, an_earlier_file_is_kept_as_old);
    tcase_add_test(tests, a_run_whose_file_was_set_aside_follows_it);
    tcase_add_loop_test(tests, a_default_name_replaces_no_file, 0, COUNT(recorders));
    tcase_add_loop_test(tests, runs_of_a_program_that_start_at_once_share_the_file, 0,
                        COUNT(recorders));
    tcase_add_loop_test(tests, a_file_that_is_being_written_is_never_replaced, 0, COUNT(recorders));
    tcase_add_loop_test(tests, the_closing_line_follows_the_file, 0, COUNT(recorders));
    tcase_add_test(tests, runs_that_hold_no_descriptor_keep_their_files_too);
    tcase_add_test(tests, a_daemon_that_was_left_behind_draws_in_no_later_run);
    tcase_add_test(tests, runs_that_rotate_at_once_lose_nothing);
    tcase_add_loop_test(tests, a_wrong_setting_gets_one_line_for_the_whole_run, 0, COUNT(settings));
    tcase_add_loop_test(tests, a_file_that_cannot_be_written_gets_one_line, 0, COUNT(paths));
    tcase_add_test(tests, a_file_size_limit_cuts_the_profile_and_not_the_program);
    tcase_add_test(tests, small_chunks_leave_room_to_say_that_the_limit_was_reached);
    tcase_add_test(tests, a_closed_pipe_on_stderr_raises_no_sigpipe);
    tcase_add_test(tests, a_terminal_gets_one_closing_line_with_the_whole_count);
    tcase_add_test(tests, the_tool_does_not_profile_itself);
    return suite;
}
