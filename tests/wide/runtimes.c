/* Java and JavaScript. */
#include "support/profiled.h"

#define RECORD "sampler record -o test.prof "

START_TEST(java_split_is_true_compiled_and_interpreted)
{
    const struct outcome run =
        shell(RECORD "java %s -cp $STAGE/demo Split 4 200", _i ? "-Xint" : "");
    const json_t *report = report_of("");

    ck_assert_int_eq(run.status, 0);
    assert_lacks(run.err, "Picked up");
    ck_assert_double_le(largest_error(run.out, report), 2);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.98);
    assert_contains(
        shell_output("sampler export --format folded | grep 'Split.main;Split.secondMethod'"),
        "clock_gettime");
    assert_contains(shell_output("sampler report --by line --focus Split.secondMethod"),
                    "Split.java:");
    assert_contains(shell_output("sampler report --by thread"), "main");
}

START_TEST(ctrl_c_keeps_a_java_profile)
{
    ck_assert_int_eq(
        shell("timeout --preserve-status -s INT 3 " RECORD "java -cp $STAGE/demo Split").status,
        130);
    ck_assert_double_gt(total_percent(report_of(""), "Split.main"), 30);
}

START_TEST(java_frames_lead_into_jni_under_the_threads_full_name)
{
    shell_output("%s java -agentpath:$STAGE/libsampler-jvm.so -cp $STAGE/parts Stress native 1.5",
                 preloaded(AS_USER | NO_PERF));
    const json_t *report = report_of("--thread 'a worker with a long name 2'");

    ck_assert_double_gt(total_percent(report, "Stress.compressNatively"), 70);
    ck_assert_double_gt(total_percent(report, "deflate"), 50);
}

START_TEST(methods_of_unloaded_classes_keep_their_names)
{
    assert_contains(shell_output(RECORD "--interval 100us java -Xlog:class+unload -cp $STAGE/parts "
                                        "Stress unloading 2"),
                    "unloading class Stress$Unloaded");
    ck_assert_double_gt(total_percent(report_of(""), "Stress$Unloaded.run"), 10);
}

START_TEST(the_agent_alone_says_what_is_missing)
{
    const struct outcome run = shell("java -agentpath:$STAGE/libsampler-jvm.so -version");

    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "LD_PRELOAD");
}

START_TEST(javascript_split_is_true_with_whole_stacks_and_no_litter)
{
    const char *truth =
        shell_output(RECORD "node $ROOT/demo/split.js 4 200 & wait $!; rm /tmp/perf-$!.map");
    const json_t *report = report_of("");

    ck_assert_int_eq(count_lines(truth), 3);
    ck_assert_double_le(largest_error(truth, report), 2);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.99);
    ck_assert_str_eq(shell_output("ls"), "test.prof\n");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("runtimes");
    TCase *tests = add_profiling_case(suite, "runtimes");

    tcase_add_loop_test(tests, java_split_is_true_compiled_and_interpreted, 0, 2);
    tcase_add_test(tests, ctrl_c_keeps_a_java_profile);
    tcase_add_test(tests, java_frames_lead_into_jni_under_the_threads_full_name);
    tcase_add_test(tests, methods_of_unloaded_classes_keep_their_names);
    tcase_add_test(tests, the_agent_alone_says_what_is_missing);
    tcase_add_test(tests, javascript_split_is_true_with_whole_stacks_and_no_litter);
    return suite;
}
