/* How processes start and end, and `sampler record`. */
#include "support/profiled.h"

static const char *ending_of_first(const json_t *report)
{
    return text_at(json_array_get(json_object_get(report, "processes"), 0), "ended");
}

START_TEST(ctrl_c_keeps_the_endless_demos_profile)
{
    const struct outcome run =
        shell("timeout --preserve-status -s INT 1 %s $STAGE/demo/split", preloaded(AS_USER));
    const json_t *report = report_of("");

    ck_assert_int_eq(run.status, 130);
    assert_contains(ending_of_first(report), "SIGINT");
    ck_assert_double_eq_tol(number_at(report, "seconds"), run.cpu_seconds, 0.1);
}

static const struct {
    const char *script;
    int status;
    const char *ending;
} endings[] = {
    {"exit 3", 3, "exit 3"},
    {"kill -TERM $$", 143, "SIGTERM"},
    {"kill -KILL $$", 137, "killed"},
    {"exec env -i true", 0, "exec"},
};

START_TEST(the_report_says_how_the_process_ended)
{
    ck_assert_int_eq(shell("sampler record -o test.prof -- sh -c '%s'", endings[_i].script).status,
                     endings[_i].status);
    assert_contains(ending_of_first(report_of("")), endings[_i].ending);
}

#define USED_NS "cut -d' ' -f1 /proc/$!/schedstat"
#define WHEN_USED_A_SECOND_AND_TENTHS UNTIL("(($(" USED_NS ") > 1%d00000000))")

START_TEST(sigkill_loses_at_most_half_a_second)
{
    const char *used = shell_output("%s $STAGE/demo/split & " WHEN_USED_A_SECOND_AND_TENTHS
                                    "kill -STOP $!; " USED_NS "; kill -KILL $!; wait",
                                    preloaded(_i ? NO_PERF : 0), 2 + 4 * _i);

    ck_assert_double_ge(number_at(report_of(""), "seconds"), strtod(used, NULL) / 1e9 - 0.5);
}

/* Each of five does 0.105 s, of which a regular write covers 0.05 s. Up to 8 ms may be left. */
START_TEST(workers_that_are_killed_while_idle_keep_their_samples)
{
    shell_output("%s $STAGE/targets/killed_while_idle", preloaded(NO_PERF));
    ck_assert_double_ge(number_at(report_of(""), "seconds"), 5 * 0.085);
}

/* Starting and ending a job takes about 12 ms that no sample covers. The sanitizers make each job
 * long enough for that to vary harmlessly. */
START_TEST(a_parallel_build_gives_one_file_with_its_cpu_time)
{
    const struct outcome run =
        shell("mkdir objects && printf 'CFLAGS = -O2 -fsanitize=address,undefined -D_GNU_SOURCE "
              "-I$(ROOT)/lib\\nVPATH = $(ROOT)/lib/signal/unwind $(wildcard "
              "$(ROOT)/lib/signal/unwind/*/) $(ROOT)/lib/signal/record "
              "$(ROOT)/lib/signal/record/file\\nall: "
              "walker.o derive.o modules.o writer.o output.o drain.o' >objects/Makefile && "
              "%s make -j2 -C objects CC=gcc",
              preloaded(_i ? NO_PERF : 0));

    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(shell_output("find . -name '*.prof*'"), "./test.prof\n");
    ck_assert_double_ge(number_at(report_of(""), "seconds"), 0.9 * run.cpu_seconds);
    assert_contains(shell_output("sampler report --by process"), "cc1");
}

START_TEST(time_spent_starting_processes_is_reported_as_missing)
{
    shell_output("%s bash -c 'for i in {1..400}; do /bin/true; done'", preloaded(0));
    assert_contains(shell("sampler report").err, "went to starting processes");
}

START_TEST(time_before_an_exec_is_not_taken_for_starting)
{
    shell_output("%s bash -c '(for i in {1..300000}; do :; done; exec true); :'", preloaded(0));
    ck_assert_double_ge(number_at(report_of(""), "seconds"), 0.06);
    assert_lacks(shell("sampler report").err, "starting processes");
}

START_TEST(a_program_that_is_not_profiled_inherits_no_descriptor)
{
    ck_assert_str_eq(shell_output("%s env -i ls /proc/self/fd", preloaded(0)),
                     shell_output("ls /proc/self/fd"));
}

START_TEST(inherited_signals_stay_ignored_and_pending)
{
    const char *setup = _i ? "env --ignore-signal=TERM,USR1 --block-signal=USR1 perl -e "
                             "'kill USR1 => $$; exec @ARGV'"
                           : "env --ignore-signal=TERM,RTMIN";
    const char *look = "grep -E 'SigIgn|ShdPnd' /proc/self/status";

    ck_assert_str_eq(shell_output("%s %s %s", setup, preloaded(0), look),
                     shell_output("%s %s", setup, look));
}

static const char *const ways_to_start[] = {"./link", "/lib64/ld-linux-x86-64.so.2 ./link",
                                            "/proc/self/fd/5 5<link"};

START_TEST(a_program_is_found_however_it_was_started)
{
    shell_output("ln -s $STAGE/targets/exit_direct link && %s sh -c '%s; true' && rm link",
                 preloaded(0), ways_to_start[_i]);
    ck_assert_double_gt(total_percent(report_of(""), "burn_before_exit"), 80);
}

START_TEST(a_relative_preload_follows_children_into_other_folders)
{
    const struct outcome run = shell("LD_PRELOAD=../stage/libsampler.so SAMPLER_OUTPUT=test.prof "
                                     "sh -c 'cd /; $STAGE/targets/exit_direct; true'");

    ck_assert_str_eq(run.err, "");
    ck_assert_double_gt(total_percent(report_of(""), "burn_before_exit"), 90);
}

START_TEST(record_inside_a_run_begins_its_own)
{
    shell_output("%s sh -c 'sampler record -o inner.prof $STAGE/targets/exit_direct; true'",
                 preloaded(0));
    ck_assert_double_eq(total_percent(report_of(""), "burn_before_exit"), 0);
    ck_assert_double_gt(
        total_percent(shell_json("sampler report --json inner.prof"), "burn_before_exit"), 90);
}

static const struct {
    const char *words;
    int status;
    const char *message;
} refusals[] = {
    {"--clock itimer $STAGE/parts/static_program", 0, "statically linked"},
    {"no-such-program", 127, "no-such-program"},
    {"--interval 5 true", 2, "--interval"},
    {"--keep 2 true", 2, "--keep"},
};

START_TEST(record_says_what_it_cannot_do)
{
    const struct outcome run = shell("sampler record %s", refusals[_i].words);

    ck_assert_int_eq(run.status, refusals[_i].status);
    assert_contains(run.err, refusals[_i].message);
}

START_TEST(record_says_when_the_program_is_setuid)
{
    const char *prefix = preloaded(AS_USER);

    assert_contains(shell("%s $STAGE/sampler record mount --version", prefix).err, "setuid");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("processes");
    TCase *tests = add_profiling_case(suite, "processes");

    tcase_add_test(tests, ctrl_c_keeps_the_endless_demos_profile);
    tcase_add_loop_test(tests, the_report_says_how_the_process_ended, 0, COUNT(endings));
    add_test_both_ways(tests, sigkill_loses_at_most_half_a_second);
    tcase_add_test(tests, workers_that_are_killed_while_idle_keep_their_samples);
    add_test_both_ways(tests, a_parallel_build_gives_one_file_with_its_cpu_time);
    tcase_add_test(tests, time_spent_starting_processes_is_reported_as_missing);
    tcase_add_test(tests, time_before_an_exec_is_not_taken_for_starting);
    tcase_add_test(tests, a_program_that_is_not_profiled_inherits_no_descriptor);
    add_test_both_ways(tests, inherited_signals_stay_ignored_and_pending);
    tcase_add_loop_test(tests, a_program_is_found_however_it_was_started, 0, COUNT(ways_to_start));
    tcase_add_test(tests, a_relative_preload_follows_children_into_other_folders);
    tcase_add_test(tests, record_inside_a_run_begins_its_own);
    tcase_add_loop_test(tests, record_says_what_it_cannot_do, 0, COUNT(refusals));
    tcase_add_test(tests, record_says_when_the_program_is_setuid);
    return suite;
}
