/* `record -p` and `record --outside`. */
#include <math.h>
#include <unistd.h>

#include "support/profiled.h"

#define RECORD "$STAGE/sampler record -o test.prof"
#define WHEN_READY UNTIL("[ -e ready ]")
#define WHEN_SAMPLED UNTIL("sampler report --flat test.prof 2>&1 | grep -q burn_until_done")
#define LASTING "$STAGE/parts/watched lasting & target=$!; " WHEN_READY
#define LET_GO "touch done; wait $target"
#define NEEDS_PERF(conditions) SKIP_UNLESS(perf_is_allowed(conditions), "perf events are denied")

static bool has_text(const json_t *report, const char *list, const char *part)
{
    return strstr(json_dumps(json_object_get(report, list), JSON_ENCODE_ANY), part) != NULL;
}

static const char *const split_commands[] = {"--outside $STAGE/demo/split",
                                             "$STAGE/parts/static_split"};

/* Where each of 100 slices is off by up to a sample at either end, 2 points are 5 deviations. */
START_TEST(the_split_is_the_programs_own)
{
    NEEDS_PERF(0);
    const char *truth = shell_output(RECORD " %s --slice 10 --seconds 1", split_commands[_i]);
    const json_t *report = report_of("");
    ck_assert_double_lt(largest_error(truth, report), 2);
    ck_assert_double_gt(share_of_whole_stacks(report), 0.98);
    ck_assert_double_gt(total_percent(report, "main"), 95);
    ck_assert(has_text(report, "processes", "exit 0"));
}

START_TEST(threads_children_plugins_and_exec_are_followed)
{
    static const char *const functions[] = {
        "burn_in_old_thread", "burn_in_old_child", "burn_in_new_thread", "burn_in_new_child",
        "burn_after_exec",    "burn_in_plugin_a",  "burn_in_plugin_b"};
    const char *as = restricted(_i ? AS_USER : 0);

    NEEDS_PERF(_i ? AS_USER : 0);
    ck_assert_str_eq(shell_output("%s $STAGE/parts/watched & " WHEN_READY "%s " RECORD
                                  " -p $! && wait $!",
                                  as, as),
                     "ok\n");
    const json_t *report = report_of("");
    for (int i = 0; i < COUNT(functions); i++) {
        const double due = strstr(functions[i], "plugin") ? 0.03 : 0.1;
        const double seen = seconds_in(report, functions[i]);
        ck_assert_msg(fabs(seen - due) < due / 2, "%s has %g s", functions[i], seen);
    }
    ck_assert_double_gt(share_of_whole_stacks(report), 0.97);
    ck_assert_uint_eq(json_array_size(json_object_get(report, "processes")), 3);
}

START_TEST(a_stack_deeper_than_the_copy_is_cut)
{
    NEEDS_PERF(0);
    shell_output(RECORD " --outside $STAGE/parts/watched deep");
    const json_t *report = report_of("--focus burn_far_down");
    ck_assert_double_gt(total_percent(report, "descend"), 99);
    ck_assert_double_eq(number_at(report, "complete_stacks"), 0);
}

START_TEST(kernel_time_is_seen_or_said_not_to_be)
{
    const int conditions = _i ? AS_USER : 0;

    NEEDS_PERF(conditions);
    shell_output("%s " RECORD " --outside dd if=/dev/urandom of=/dev/null bs=1M count=50",
                 restricted(conditions));
    const json_t *report = report_of("");
    if (has_text(report, "notes", "without kernel time"))
        ck_assert_double_gt(number_at(report, "unsampled_seconds"), number_at(report, "seconds"));
    else
        ck_assert_double_gt(total_percent(report, "[kernel]"), 80);
}

static const char *const jits[] = {"reused", "rewritten", "replaced"};

/* A recorder that is kept waiting for the whole turn of a name misses that one. */
START_TEST(generated_code_is_named_from_its_map)
{
    NEEDS_PERF(0);
    shell_output(RECORD " --outside $STAGE/parts/named_code %s", jits[_i]);
    const char *names =
        shell_output("sampler samples test.prof | grep -o 'generated [0-9]' | uniq");
    ck_assert_int_ge(count_lines(names), 6);
    ck_assert_str_eq(names, shell_output("printf '%s' | sort -u", names));
    ck_assert_double_gt(total_percent(report_of(""), "main"), 90);
}

START_TEST(a_binary_in_another_mount_namespace_keeps_its_names)
{
    NEEDS_PERF(0);
    SKIP_UNLESS(shell("unshare -rm true").status == 0, "no mount namespace can be made");
    shell_output(
        "export SAMPLER_STORE=$PWD/store; mkdir box; unshare -rm sh -c 'mount -t tmpfs none "
        "box && cp $STAGE/parts/watched box && exec box/watched lasting' & target=$!; " //
        WHEN_READY RECORD " -p $target & " WHEN_SAMPLED LET_GO "; wait");
    const json_t *report = shell_json("SAMPLER_STORE=$PWD/store sampler report --json test.prof");
    ck_assert_double_gt(total_percent(report, "burn_until_done"), 90);
    ck_assert_double_gt(share_of_whole_stacks(report), 0.97);
}

static const struct {
    const char *options, *ending;
    int status;
} endings[] = {{"--duration 0.7s", "", 0},
               {"", "kill -INT $!;", 0},
               {"", "kill -TERM $!;", 0},
               {"", "kill -KILL $!;", 137}};

/* A shell has its background jobs ignore SIGINT, unless it has job control. */
START_TEST(however_the_recording_ends_the_process_is_untouched)
{
    NEEDS_PERF(0);
    const struct outcome run = shell("set -m; " LASTING RECORD " -p $target %s & " WHEN_SAMPLED
                                     "%s wait $!; status=$?; " //
                                     LET_GO "; exit $status",
                                     endings[_i].options, endings[_i].ending);
    ck_assert_int_eq(run.status, endings[_i].status);
    ck_assert_str_eq(run.out, "ok\n");
    ck_assert(has_text(report_of(""), "processes", "the process kept running") ==
              !endings[_i].status);
}

START_TEST(what_the_kernel_drops_is_counted)
{
    NEEDS_PERF(0);
    shell_output(LASTING RECORD
                 " -p $target & " WHEN_SAMPLED
                 "used() { cut -d' ' -f14 /proc/$target/stat; }; kill -STOP $!; from=$(used); " //
                 UNTIL("(($(used) > from + 50))") "kill -CONT $!; from=$(used); "               //
                 UNTIL("(($(used) > from + 20))") LET_GO "; wait");
    ck_assert_double_gt(number_at(report_of(""), "lost_samples"), 100);
}

START_TEST(a_terminal_shows_progress)
{
    NEEDS_PERF(0);
    const char *shown =
        shell_output(LASTING "script -qec \"" RECORD " -p $target --duration 1.2s\" log; " LET_GO);
    assert_contains(shown, "Ctrl-C ends it");
    assert_contains(shown, "sampler report");
}

START_TEST(a_command_keeps_its_status_and_signals)
{
    NEEDS_PERF(0);
    ck_assert_int_eq(shell(RECORD " --outside sh -c 'exit 7'").status, 7);
    ck_assert_int_eq(shell(RECORD " --outside sh -c 'kill -USR1 $$'").status, 138);
    ck_assert(has_text(report_of(""), "processes", "SIGUSR1"));
    ck_assert_int_eq(shell(RECORD " --outside sh -c 'trap \"exit 9\" TERM; : >ready; while sleep "
                                  "0.02; do :; done' & " WHEN_READY "kill $!; wait $!")
                         .status,
                     9);
    ck_assert_str_eq(shell_output(RECORD " --outside grep -E 'Sig(Blk|Ign)' /proc/self/status"),
                     shell_output("grep -E 'Sig(Blk|Ign)' /proc/self/status"));
}

START_TEST(runs_from_outside_can_be_compared_and_packed)
{
    NEEDS_PERF(0);
    assert_contains(
        shell_output("sampler compare --runs 2 '$STAGE/parts/static_split --slice 5 "
                     "--seconds 0.05' '$STAGE/parts/static_split --slice 5 --seconds 0.2'"),
        "Slower");
    shell_output("cp $STAGE/parts/static_program . && " RECORD " ./static_program && sampler pack "
                 "-o packed test.prof && rm static_program");
    assert_contains(shell_output("sampler report packed"), "main");
}

static const struct {
    const char *words;
    int status;
    const char *message;
} refusals[] = {
    {"-p $$ --outside --clock wall", 2, "--outside rules out"},
    {"--outside --rotate 1s true", 2, "--rotate cannot"},
    {"--outside --toggle USR2 true", 2, "--toggle cannot"},
    {"--outside --start manual true", 2, "--start cannot"},
    {"-p $$ 1", 2, "commas"},
    {"-p $$ --runs 2", 2, "takes no --runs"},
    {"-p $$ --duration 5", 2, "--duration \"5\""},
    {"-p nginx", 2, "nginx"},
    {"--duration 1s --start manual true", 2, "cannot be combined with a manual start"},
    {"--outside no-such-program", 127, "no-such-program"},
};

START_TEST(what_cannot_work_is_refused_by_name)
{
    const struct outcome run = shell(RECORD " %s", refusals[_i].words);

    ck_assert_int_eq(run.status, refusals[_i].status);
    assert_contains(run.err, refusals[_i].message);
    ck_assert_int_ne(access("test.prof", F_OK), 0);
}

START_TEST(denied_perf_events_get_one_message)
{
    struct outcome run = shell("%s " RECORD " --outside -p $$", restricted(NO_PERF));

    ck_assert_int_eq(run.status, 1);
    ck_assert_int_eq(count_lines(run.err), 1);
    assert_contains(run.err, "seccomp filter");
    run = shell("%s " RECORD " --outside $STAGE/parts/static_program", restricted(NO_PERF));
    ck_assert_str_eq(run.out, "ok\n");
    ck_assert_int_eq(count_lines(run.err), 1);
    assert_contains(run.err, "statically linked");
}

START_TEST(a_process_that_is_not_ours_gets_one_message)
{
    NEEDS_PERF(AS_USER);
    assert_contains(shell("true & wait; " RECORD " -p $!").err, "no such process");
    SKIP_UNLESS(getuid() == 0, "only root can start a process of another user's");
    const struct outcome run = shell("%s " RECORD " -p $$; exit $?", restricted(AS_USER));
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "another user's");
    ck_assert_int_ne(access("test.prof", F_OK), 0);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("outside");
    TCase *tests = add_profiling_case(suite, "outside");

    tcase_add_loop_test(tests, the_split_is_the_programs_own, 0, COUNT(split_commands));
    add_test_both_ways(tests, threads_children_plugins_and_exec_are_followed);
    tcase_add_test(tests, a_stack_deeper_than_the_copy_is_cut);
    add_test_both_ways(tests, kernel_time_is_seen_or_said_not_to_be);
    tcase_add_loop_test(tests, generated_code_is_named_from_its_map, 0, COUNT(jits));
    tcase_add_test(tests, a_binary_in_another_mount_namespace_keeps_its_names);
    tcase_add_loop_test(tests, however_the_recording_ends_the_process_is_untouched, 0,
                        COUNT(endings));
    tcase_add_test(tests, what_the_kernel_drops_is_counted);
    tcase_add_test(tests, a_terminal_shows_progress);
    tcase_add_test(tests, a_command_keeps_its_status_and_signals);
    tcase_add_test(tests, runs_from_outside_can_be_compared_and_packed);
    tcase_add_loop_test(tests, what_cannot_work_is_refused_by_name, 0, COUNT(refusals));
    tcase_add_test(tests, denied_perf_events_get_one_message);
    tcase_add_test(tests, a_process_that_is_not_ours_gets_one_message);
    return suite;
}
