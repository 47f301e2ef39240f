/* How `record --runs` and `compare` run their commands, and what they leave in a folder. */
#include "support/shell.h"

START_TEST(compare_takes_turns_and_keeps_the_runs_if_asked)
{
    const char *out =
        shell_output("sampler compare --runs 2 -o kept 'printf A >>order' 'printf B >>order'");

    assert_contains(out, "2 runs");
    ck_assert_str_eq(shell_output("cat order"), "ABBA");
    ck_assert_str_eq(shell_output("echo kept/*/*"),
                     "kept/after/run-1.prof kept/after/run-2.prof "
                     "kept/before/run-1.prof kept/before/run-2.prof\n");
}
END_TEST

START_TEST(each_run_and_warm_up_is_prepared)
{
    shell_output("sampler compare --runs 1 --warmup 2 --prepare 'printf a >>order' "
                 "--prepare 'printf b >>order' 'printf A >>order' 'printf B >>order'");
    ck_assert_str_eq(shell_output("cat order"), "aAaAbBbBaAbB");
    ck_assert_str_eq(
        shell_output("sampler record --runs 2 -w 1 --prepare 'printf p' -o runs printf R; ls runs"),
        "pRpRpRrun-1.prof\nrun-2.prof\n");
    ck_assert_int_eq(shell("sampler compare -i --prepare 'exit 4' true true").status, 4);
    ck_assert_int_eq(shell("sampler record --warmup 1 true").status, 2);
}
END_TEST

START_TEST(a_run_that_fails_ends_the_series_with_its_status)
{
    const struct outcome record =
        shell("sampler record --runs 3 -o runs -- sh -c 'echo x; exit 7'");
    const struct outcome compare = shell("sampler compare true 'echo why >&2; exit 9'");

    ck_assert_int_eq(record.status, 7);
    ck_assert_str_eq(record.out, "x\n");
    ck_assert_int_eq(compare.status, 9);
    assert_contains(compare.err, "why");
    assert_contains(shell("sampler record --runs 3 true").err, "needs a folder");
}
END_TEST

START_TEST(failures_can_be_ignored)
{
    ck_assert_str_eq(shell_output("sampler record --runs 2 -i -o runs sh -c 'echo x; exit 7'"),
                     "x\nx\n");
    assert_contains(shell_output("sampler compare --runs 1 --ignore-failure true false"),
                    "ended with exit 1");
}
END_TEST

START_TEST(a_complete_series_replaces_the_last)
{
    shell_output("for runs in 4 3 2; do sampler record --runs $runs -o runs true || exit; done");
    ck_assert_str_eq(shell_output("cd runs; echo * */*"),
                     "previous run-1.prof run-2.prof "
                     "previous/run-1.prof previous/run-2.prof previous/run-3.prof\n");
    assert_lacks(shell("sampler diff runs runs").err, "left out");
}
END_TEST

static const char *const endings[] = {"exit 1", "kill $$", "kill -KILL $PPID"};

START_TEST(a_series_that_stops_early_replaces_nothing)
{
    const char *sums = shell_output("sampler record --runs 2 -o runs true; cksum runs/*.prof");

    for (int time = 0; time < 2; time++)
        ck_assert(shell("sampler record --runs 2 -o runs sh -c '%s'", endings[_i]).status != 0);
    ck_assert_str_eq(shell_output("cksum runs/*.prof"), sums);
    assert_lacks(shell("sampler diff runs runs").err, "left out");
}
END_TEST

START_TEST(another_profile_in_the_folder_is_no_run)
{
    shell_output("mkdir -p kept/before; sampler record -o kept/before true");
    const struct outcome compare = shell("sampler compare --runs 2 -o kept true true");

    assert_lacks(compare.out, "3 runs");
    assert_contains(compare.err, "not a run of the series");
}
END_TEST

#define BUILD_JOBS                                                                                 \
    "cc -D_GNU_SOURCE -I$ROOT/tests/programs $ROOT/tests/programs/workloads/jobs.c -o jobs "

START_TEST(what_a_script_starts_keeps_its_names_across_a_rebuild)
{
    shell_output("echo './jobs 1 0.2' >script; " BUILD_JOBS "-O1");
    shell_output("SAMPLER_STORE=$PWD/store sampler record --runs 1 -o runs sh script");
    shell_output(BUILD_JOBS "-O2");
    ck_assert_double_gt(
        total_percent(shell_json("SAMPLER_STORE=$PWD/store sampler report --json runs"), "main"),
        50);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("series");
    TCase *tests = add_case(suite, "series");

    tcase_add_test(tests, compare_takes_turns_and_keeps_the_runs_if_asked);
    tcase_add_test(tests, each_run_and_warm_up_is_prepared);
    tcase_add_test(tests, a_run_that_fails_ends_the_series_with_its_status);
    tcase_add_test(tests, failures_can_be_ignored);
    tcase_add_test(tests, a_complete_series_replaces_the_last);
    tcase_add_loop_test(tests, a_series_that_stops_early_replaces_nothing, 0, COUNT(endings));
    tcase_add_test(tests, another_profile_in_the_folder_is_no_run);
    tcase_add_test(tests, what_a_script_starts_keeps_its_names_across_a_rebuild);
    return suite;
}
