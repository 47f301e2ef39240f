/* Java's frames: in the system's JDK, and in others from the oldest to the newest that we know. */
#include <stdio.h>
#include <stdlib.h>

#include "support/jdks.h"

#define JAVA "$JAVA -cp $PROGRAMS/java "
#define SCENE JAVA "Scenes "
#define HOTTEST_LINE "sampler report --by line --focus Redefines.%s | grep -om1 'Job.java:[0-9]*'"

static void assert_split_is_true(const char *flags)
{
    const char *truth = shell_output(RECORD JAVA "%s Split 3 100", flags);
    const json_t *report = report_of("");

    ck_assert_double_le(largest_error(truth, report), 2);
    ck_assert_double_ge(share_of_whole_stacks(report_of("--from 500ms")), 0.98);
    ck_assert_double_gt(share_like("--focus Split.secondMethod", "^Split.main;Split.secondMethod"),
                        0.99);
    assert_contains(shell_output("sampler report --by line --focus Split.secondMethod"),
                    "Split.java:");
    assert_contains(shell_output("sampler report --by thread"), "main");
}

START_TEST(split_is_true)
{
    use(_i);
    assert_split_is_true("");
}

START_TEST(split_is_true_in_the_interpreter)
{
    use(SYSTEMS);
    assert_split_is_true("-Xint");
}

START_TEST(behind_a_launcher_it_has_names_and_sees_no_change)
{
    use(_i);
    const struct outcome plain = shell(JAVA "-Xcheck:jni Scenes self");
    const struct outcome run = shell(RECORD "sh -c '" JAVA "-Xcheck:jni Scenes self; exit'");

    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.out, plain.out);
    ck_assert_str_eq(run.err, plain.err);
    ck_assert_double_ge(share_like("--focus Scenes.burn", "Scenes.main;Scenes.self;Scenes.burn"),
                        0.99);
    assert_lacks(shell("sampler report").err, "no symbols for");
}

START_TEST(without_the_agent_the_report_says_who_lacked_names_and_why)
{
    use(SYSTEMS);
    shell_output("cp $LIBRARY . && LD_PRELOAD=./libsampler.so SAMPLER_OUTPUT=test.prof "
                 "sh -c '" SCENE "self & echo $! >pid; wait'");
    const struct outcome report = shell("sampler report");

    assert_contains(report.err, shell_output("printf 'java (pid %%d) had no symbols' $(cat pid)"));
    assert_contains(report.err, "libsampler-jvm.so was not beside");
}

START_TEST(the_jvm_still_archives_its_classes)
{
    use(_i ? NEWEST : SYSTEMS);
    shell_output("cd $PROGRAMS/java && jar cf $OLDPWD/scenes.jar Scenes*.class");
    shell_output(RECORD "$JAVA -XX:ArchiveClassesAtExit=classes -cp scenes.jar Scenes lambdas");
    shell_output(RECORD "$JAVA -Xshare:on -XX:SharedArchiveFile=classes -cp scenes.jar Scenes "
                        "lambdas");
    ck_assert_double_ge(share_like("--focus Scenes.burn", "Scenes.main;Scenes.lambdas"), 0.99);
}

START_TEST(a_blocked_thread_has_its_java_frames_and_its_wait_is_not_cut_short)
{
    static const char *const waits[] = {"sleeps",  "parks",   "waitsForNotice", "entersMonitor",
                                        "selects", "accepts", "reads"};
    char thread[64], stack[128];

    use(_i);
    ck_assert_str_eq(shell_output(RECORD "--clock wall " SCENE "waits"), "");
    for (int i = 0; i < COUNT(waits); i++) {
        snprintf(thread, sizeof thread, "--thread 'the waiter that %s'", waits[i]);
        snprintf(stack, sizeof stack, "^java.lang.Thread.run;.*;Scenes.%s;.*waiting] ", waits[i]);
        ck_assert_msg(share_like(thread, stack) > 0.7, "%s",
                      shell_output("sampler export --format folded %s", thread));
    }
    /* This one started before the agent. */
    ck_assert_double_gt(share_like("--thread Finalizer --from -800ms", "FinalizerThread.run;"),
                        0.7);
}

START_TEST(waits_that_look_alike_from_outside_keep_their_own_callers)
{
    use(_i);
    const char *truth = shell_output(RECORD "--clock wall " SCENE "naps");

    ck_assert_double_le(largest_error(truth, report_of("--focus Scenes.naps")), 5);
}

START_TEST(a_wait_for_a_monitor_in_compiled_code_is_under_its_own_inlined_method)
{
    static const char *const compilers[] = {"-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"};

    use(_i);
    for (int i = 0; i < COUNT(compilers); i++) {
        const char *truth =
            shell_output(RECORD "--clock wall " JAVA "-Xbatch %s Locks", compilers[i]);
        ck_assert_double_le(largest_error(truth, report_of("--focus Locks.contend")), 5);
        ck_assert_double_ge(share_like("--thread Thread-0 --focus '*ObjectMonitor::enter*'",
                                       "Locks.enterBoth;Locks.enter(Brief|Lasting);[^;]*Runtime"),
                            0.8);
    }
}

START_TEST(names_may_have_characters_past_the_basic_plane)
{
    use(SYSTEMS);
    shell_output(RECORD SCENE "names");
    ck_assert_double_gt(total_percent(report_of("--thread 𠮷"), "Scenes.𠮷field"), 50);
}

START_TEST(a_class_that_is_redefined_has_its_new_lines)
{
    static const char *const job = "class Job { static volatile int n; static void run() {\n"
                                   "%s for (n = 0; n < 50000000; n++); } }";

    use(SYSTEMS);
    shell_output("mkdir new && printf '%1$s' '' >Job.java && "
                 "printf '%1$s' 'n = 1; n = 2; n = 3;\n' >new/Job.java && "
                 "javac -d . Job.java $ROOT/tests/programs/java/Redefines.java && "
                 "javac new/Job.java && "
                 "printf 'Premain-Class: Redefines\nCan-Redefine-Classes: true\n' >manifest && "
                 "jar cfm agent.jar manifest *.class && " RECORD
                 "java -javaagent:agent.jar Redefines new/Job.class",
                 job);
    ck_assert_str_eq(shell_output(HOTTEST_LINE, "before"), "Job.java:2\n");
    ck_assert_str_eq(shell_output(HOTTEST_LINE, "after"), "Job.java:3\n");
}

START_TEST(a_lambda_has_one_name_in_every_run_and_jdk)
{
    use(_i);
    for (int another_first = 0; another_first < 2; another_first++) {
        shell_output(RECORD SCENE "lambdas %s", another_first ? "another" : "");
        ck_assert_double_ge(share_like("--focus Scenes.inLambda",
                                       "lambdas;Scenes[$][$]Lambda.applyAsLong;Scenes.inLambda"),
                            0.99);
    }
}

START_TEST(a_virtual_thread_has_its_callers_or_is_marked_as_cut)
{
    use(_i);
    shell_output(RECORD SCENE "virtual");
    ck_assert_double_ge(share_like("--focus Scenes.beforeYield", "Scenes.inVirtualThread"), 0.99);
    ck_assert_double_eq(
        share_like("--focus Scenes.afterYield", "Scenes.inVirtualThread|.virtual thread.;"), 1);
    ck_assert_double_eq_tol(share_of_whole_stacks(report_of("--focus Scenes.afterYield")),
                            share_like("--focus Scenes.afterYield", "Scenes.inVirtualThread"),
                            0.05);
}

START_TEST(virtual_threads_report_their_mounts_only_if_another_agent_asks)
{
    static const char reporting[] = "Disabler::(VTMS_vthread|start_VTMS|finish_VTMS)";
    const double next_to_none = 0.002;

    use(_i);
    shell_output(RECORD SCENE "virtualTasks");
    ck_assert_double_lt(share_like("", reporting), next_to_none);
    shell_output(RECORD JAVA "-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:0,server=y,"
                             "suspend=n Scenes virtualTasks");
    ck_assert_double_gt(share_like("", reporting), next_to_none);
}

START_TEST(lines_are_those_of_a_stack_trace)
{
    use(_i);
    const char *truth = shell_output(RECORD SCENE "lines >lines && sort lines");

    ck_assert_int_eq(count_lines(truth), 3);
    ck_assert_str_eq(shell_output("sampler report --by line --hide 'Scenes.burn*' "
                                  "--focus Scenes.lines | grep -of lines | sort -u"),
                     truth);
}

START_TEST(memory_does_not_follow_the_classes_that_were_loaded)
{
    static const char *const reloads = "$JAVA -Xmx32m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "
                                       "-cp $PROGRAMS/java Scenes reloads";
    char *rest = NULL;

    use(_i);
    shell_output("{ echo 'public class Job {'; seq -f 'void aMethodOfAGeneratedClassWithTheNumber"
                 "%%g() {}' 200; echo }; } >Job.java && ${JAVA}c Job.java");
    const long growth_kb = strtol(shell_output("MALLOC_ARENA_MAX=1 %s", reloads), &rest, 10);
    const long size_kb = strtol(rest, NULL, 10);

    /* HotSpot itself keeps 8 bytes for each method that has had an id: 3 MB here. */
    ck_assert_int_lt(strtol(shell_output("MALLOC_ARENA_MAX=1 " RECORD "%s", reloads), &rest, 10),
                     growth_kb + 12000);
    ck_assert_int_lt(strtol(rest, NULL, 10), size_kb + 50000);
}

START_TEST(another_jvm_with_the_same_symbols_is_left_alone)
{
    ck_assert_str_eq(shell_output(RECORD "$PROGRAMS/java/other_jvm"), "ok\n");
    assert_contains(shell("sampler report").err, "HotSpot 8 to 25");
}

START_TEST(ctrl_c_keeps_the_profile)
{
    ck_assert_int_eq(
        shell("timeout --preserve-status -s INT 3 " RECORD "java -cp $STAGE/demo Split").status,
        130);
    ck_assert_double_gt(total_percent(report_of(""), "Split.main"), 30);
}

START_TEST(frames_lead_into_jni_under_the_threads_full_name)
{
    shell_output("%s java %s -cp $STAGE/parts Stress native 1.5", preloaded(AS_USER | NO_PERF),
                 _i ? "-agentpath:$STAGE/libsampler-jvm.so" : "");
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

#define STUCK(options)                                                                             \
    JAVA options " Stuck >out & target=$!; trap 'kill -9 $target' EXIT; " UNTIL("[ -e ready ]")

START_TEST(a_dump_has_java_frames_and_the_deadlock)
{
    use(_i);
    const char *dump = shell_output(STUCK("") "sampler dump $target >first; sampler dump $target");
    assert_contains(dump, "Deadlock:");
    assert_contains(dump, "\"the left-hand thread\" waits for");
    assert_contains(dump, "Stuck.takeBoth  Stuck.java:");
    ck_assert_str_eq(shell_output("cat out"), "");
}

START_TEST(a_jvm_that_forbids_attaching_is_not_signalled)
{
    use(SYSTEMS);
    const struct outcome run = shell(STUCK("-XX:+DisableAttachMechanism") "sampler dump $target");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "monitors are not known");
    assert_contains(run.out, "Stuck.takeBoth  Stuck.java:");
    ck_assert_str_eq(shell_output("cat out"), "");
}

Suite *make_suite(void)
{
    const TTest *const in_each[] = {
        split_is_true,
        behind_a_launcher_it_has_names_and_sees_no_change,
        a_blocked_thread_has_its_java_frames_and_its_wait_is_not_cut_short,
        waits_that_look_alike_from_outside_keep_their_own_callers,
        a_wait_for_a_monitor_in_compiled_code_is_under_its_own_inlined_method,
        a_lambda_has_one_name_in_every_run_and_jdk,
        lines_are_those_of_a_stack_trace,
        memory_does_not_follow_the_classes_that_were_loaded,
    };
    Suite *suite = suite_create("java");
    TCase *each = add_profiling_case(suite, "each"), *once = add_profiling_case(suite, "once");

    for (int i = 0; i < COUNT(in_each); i++)
        tcase_add_loop_test(each, in_each[i], 0, VERSIONS);
    tcase_add_test(once, split_is_true_in_the_interpreter);
    tcase_add_test(once, without_the_agent_the_report_says_who_lacked_names_and_why);
    add_test_both_ways(once, the_jvm_still_archives_its_classes);
    tcase_add_loop_test(each, a_virtual_thread_has_its_callers_or_is_marked_as_cut,
                        FIRST_WITH_VIRTUAL_THREADS, VERSIONS);
    tcase_add_loop_test(each, virtual_threads_report_their_mounts_only_if_another_agent_asks,
                        FIRST_WITH_VIRTUAL_THREADS, VERSIONS);
    tcase_add_test(once, another_jvm_with_the_same_symbols_is_left_alone);
    tcase_add_test(once, names_may_have_characters_past_the_basic_plane);
    tcase_add_test(once, a_class_that_is_redefined_has_its_new_lines);
    TCase *dumps = add_profiling_case(suite, "dump");
    tcase_add_loop_test(dumps, a_dump_has_java_frames_and_the_deadlock, 0, VERSIONS);
    tcase_add_test(dumps, a_jvm_that_forbids_attaching_is_not_signalled);
    tcase_add_test(once, ctrl_c_keeps_the_profile);
    add_test_both_ways(once, frames_lead_into_jni_under_the_threads_full_name);
    tcase_add_test(once, methods_of_unloaded_classes_keep_their_names);
    tcase_add_test(once, the_agent_alone_says_what_is_missing);
    return suite;
}
