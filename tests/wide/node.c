/* JavaScript's names: in the oldest and the newest Node.js that we know. */
#include <stdlib.h>

#include "support/runtimes.h"

#define SCENE "$NODE $ROOT/tests/programs/node/scenes.js "
#define REMEDY "NODE_OPTIONS='--perf-basic-prof --interpreted-frames-native-stack' "

static const int versions[] = {20, 26};

/* Sets $NODE. */
static void use(int index)
{
    setenv("NODE",
           shell_output("folder=$($ROOT/.ci/conda-env node%d nodejs=%d) && "
                        "printf %%s $folder/bin/node",
                        versions[index], versions[index]),
           1);
}

static void assert_has_names(void)
{
    ck_assert_double_gt(seconds_in(report_of(""), "burn"), 0.1);
    assert_lacks(shell("sampler report").err, "no names for");
}

START_TEST(split_is_true_with_whole_stacks_and_no_litter)
{
    use(_i);
    const char *truth = shell_output(
        RECORD "$NODE $ROOT/demo/split.js 3 200 & wait $! && [ ! -e /tmp/perf-$!.map ]");
    const json_t *report = report_of("");

    ck_assert_int_eq(count_lines(truth), 3);
    ck_assert_double_le(largest_error(truth, report), 2);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.99);
    ck_assert_str_eq(shell_output("ls"), "test.prof\n");
}

START_TEST(a_function_is_one_row_in_all_its_tiers)
{
    use(_i);
    shell_output("%s " SCENE "burn", preloaded(FAST));
    ck_assert_str_eq(shell_output("sampler export --format folded | grep -o '[^;]*climb[^; ]*' | "
                                  "sort -u"),
                     "climb\n");
    assert_has_names();
}

START_TEST(the_program_sees_no_flags)
{
    use(_i);
    const struct outcome run =
        shell(RECORD "$NODE --no-warnings $ROOT/tests/programs/node/scenes.js "
                     "self --log-level");

    ck_assert_str_eq(run.out, "[ '--no-warnings' ] [ 'self', '--log-level' ] undefined\n");
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(shell_output("ls"), "test.prof\n");
}

START_TEST(a_worker_and_a_forked_child_start_and_have_names)
{
    use(_i);
    shell_output(RECORD SCENE "worker");
    assert_has_names();
    shell_output(RECORD SCENE "child");
    assert_has_names();
}

START_TEST(behind_a_launcher_nothing_changes_and_the_report_says_what_to_add)
{
    use(_i);
    const char *tag = shell_output(SCENE "cacheTag");

    ck_assert_str_eq(shell_output(RECORD "sh -c '" SCENE "cacheTag & echo $! >pid; wait'"), tag);
    const struct outcome report = shell("sampler report");
    assert_contains(report.err, shell_output("printf 'node (pid %%d) had no names' $(cat pid)"));
    assert_contains(report.err, REMEDY);

    shell_output(REMEDY RECORD "sh -c '" SCENE "worker & wait $! && rm /tmp/perf-$!.map'");
    assert_has_names();
    assert_lacks(shell_output("ls"), ".log");
    shell_output("sampler pack -o packed test.prof && mv packed test.prof");
    assert_has_names();
}

START_TEST(options_that_ours_would_spoil_still_work)
{
    use(_i);
    ck_assert_str_eq(shell_output(RECORD "$NODE --jitless -p 6*7"), "42\n");
    shell_output(RECORD "$NODE --prof -e 0 && grep -q code-creation isolate*.log");
    shell_output("echo 'globalThis.kept = 42' >keep.js && $NODE --build-snapshot keep.js && "
                 "echo 'console.log(kept)' >show.js");
    ck_assert_str_eq(shell_output(RECORD "$NODE --snapshot-blob snapshot.blob show.js"), "42\n");
    ck_assert_str_eq(shell_output("NODE_OPTIONS=--no-perf-basic-prof " RECORD SCENE "cacheTag"),
                     shell_output("NODE_OPTIONS=--no-perf-basic-prof " SCENE "cacheTag"));
}

Suite *make_suite(void)
{
    const TTest *const in_each[] = {
        split_is_true_with_whole_stacks_and_no_litter,
        a_function_is_one_row_in_all_its_tiers,
        the_program_sees_no_flags,
        a_worker_and_a_forked_child_start_and_have_names,
        behind_a_launcher_nothing_changes_and_the_report_says_what_to_add,
        options_that_ours_would_spoil_still_work,
    };
    Suite *suite = suite_create("node");
    TCase *each = add_profiling_case(suite, "each");

    for (int i = 0; i < COUNT(in_each); i++)
        tcase_add_loop_test(each, in_each[i], 0, COUNT(versions));
    return suite;
}
