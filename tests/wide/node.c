/* JavaScript's names: in each Node.js whose V8 lays out its objects in another way. */
#include <stdlib.h>

#include "support/runtimes.h"

#define SCENE "$NODE $ROOT/tests/programs/node/scenes.js "
#define WITH_MAP "NODE_OPTIONS='--perf-basic-prof --interpreted-frames-native-stack' "

static const int versions[] = {16, 20, 22, 26};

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
    assert_lacks(shell("sampler report").err, "no symbols for");
}

START_TEST(split_is_true_with_whole_stacks_and_no_litter)
{
    use(_i);
    const char *truth = shell_output(RECORD "$NODE $ROOT/demo/split.js 3 200");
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

START_TEST(v8_keeps_its_code_cache_and_writes_no_map)
{
    use(_i);
    ck_assert_str_eq(shell_output(RECORD SCENE "cacheTag"), shell_output(SCENE "cacheTag"));
    ck_assert_str_eq(shell_output(RECORD SCENE "map"), "false\n");
}

START_TEST(behind_a_launcher_it_has_names_with_or_without_a_map)
{
    use(_i);
    shell_output(RECORD "sh -c '" SCENE "burn; exit'");
    assert_has_names();
    shell_output(WITH_MAP RECORD "sh -c '" SCENE "worker & wait $! && rm /tmp/perf-$!.map'");
    ck_assert_double_ge(share_like("--focus climb", ";burn;climb"), 0.95);
    shell_output("sampler pack -o packed test.prof && mv packed test.prof");
    assert_has_names();
}

START_TEST(a_function_has_its_name_file_and_line)
{
    use(_i);
    shell_output(RECORD SCENE "farDown");
    const char *functions = shell_output("sampler report --json | tr -d ' \\n'");

    assert_contains(functions, "\"file\":\"/narrow.js\",\"line\":30008");
    assert_contains(functions, "\"file\":\"/wide€.js\",\"line\":30008");
    ck_assert_double_gt(seconds_in(report_of(""), "o.café"), 0.1);
    ck_assert_double_gt(seconds_in(report_of(""), "o.𝒳"), 0.1);
}

START_TEST(a_function_that_was_collected_lends_its_name_to_no_other)
{
    use(_i);
    shell_output("%s $NODE --expose-gc --no-turbo-inlining --no-opt "
                 "$ROOT/tests/programs/node/scenes.js compiles",
                 preloaded(FAST));
    ck_assert_double_gt(share_like("", "callsOdd;odd"), 0.05);
    ck_assert_double_eq(share_like("", "callsOdd;even|callsEven;odd"), 0);
}

START_TEST(the_interpreter_has_names)
{
    use(_i);
    shell_output(RECORD "$NODE --jitless $ROOT/tests/programs/node/scenes.js burn");
    ck_assert_double_ge(share_like("--focus burn", ";burn;climb"), 0.9);
}

START_TEST(built_in_functions_have_names_beside_a_large_heap)
{
    use(_i);
    shell_output(RECORD "$NODE --max-old-space-size=8192 -e 'function splits() { for (let i = 0; "
                        "i < 1e6; i++) String(i).split(/0/) } splits()'");
    ck_assert_double_ge(share_like("--focus splits", ";splits;Builtins_"), 0.5);
}

START_TEST(built_in_functions_have_names_in_a_distant_worker)
{
    use(_i);
    shell_output(RECORD SCENE "distantWorker");
    assert_has_names();
    ck_assert_double_ge(share_like("--focus burn", ";Builtins_JSEntry;"), 0.95);
}

START_TEST(a_blocked_thread_has_its_functions)
{
    use(_i);
    shell_output(RECORD "--clock wall $NODE -e 'function naps() { Atomics.wait(new Int32Array("
                        "new SharedArrayBuffer(4)), 0, 0, 500) } naps()'");
    ck_assert_double_gt(seconds_in(report_of(""), "naps"), 0.4);
}

START_TEST(a_regular_expression_is_marked)
{
    use(COUNT(versions) - 1);
    shell_output(RECORD SCENE "matches");
    ck_assert_double_ge(share_like("--focus matches", "regular expression"), 0.8);
}

Suite *make_suite(void)
{
    const TTest *const in_each[] = {
        split_is_true_with_whole_stacks_and_no_litter,
        a_function_is_one_row_in_all_its_tiers,
        the_program_sees_no_flags,
        a_worker_and_a_forked_child_start_and_have_names,
        v8_keeps_its_code_cache_and_writes_no_map,
        behind_a_launcher_it_has_names_with_or_without_a_map,
        a_function_has_its_name_file_and_line,
        a_function_that_was_collected_lends_its_name_to_no_other,
        the_interpreter_has_names,
        built_in_functions_have_names_beside_a_large_heap,
        built_in_functions_have_names_in_a_distant_worker,
        a_blocked_thread_has_its_functions,
    };
    Suite *suite = suite_create("node");
    TCase *each = add_profiling_case(suite, "each");

    for (int i = 0; i < COUNT(in_each); i++)
        tcase_add_loop_test(each, in_each[i], 0, COUNT(versions));
    tcase_add_test(each, a_regular_expression_is_marked);
    return suite;
}
