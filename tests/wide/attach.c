/* `record -p` on each runtime, with perf events denied; and Java's frames, read from outside. */
#include <stdio.h>

#include "support/jdks.h"

#define ATTACH "$STAGE/sampler record -o test.prof -p $target "
#define STARTED "& target=$!; trap 'kill -9 $target 2>/dev/null' EXIT; "
#define READY STARTED UNTIL("[ -e ready ]")
#define CHAIN "-XX:CompileCommand=quiet %s -cp $STAGE/parts Chain"
#define WORKER "--thread 'a worker with a long name, é一'"
#define SCENE "$JAVA -cp $PROGRAMS/java Scenes "

/* The shell's own child is there before it has become the JVM. */
#define JVM_STARTED STARTED UNTIL("grep -q libjvm /proc/$target/maps")

static const char *bare(void)
{
    return restricted(AS_USER | NO_PERF);
}

static const struct {
    const char *command, *mapping, *largest;
} splits[] = {
    {"$STAGE/demo/split --slice 1 --seconds 2", "demo/split", "secondMethod"},
    {"$STAGE/parts/static_split --slice 1 --seconds 2", "static_split", "secondMethod"},
    {"$STAGE/parts/go_split", "go_split", "main.second"},
    {"/usr/bin/python3 $STAGE/split.py 2 10", "python3", "second_function"},
    {"java -cp $STAGE/demo Split 2 2", "libjvm", "Split.secondMethod"},
};

/* A margin is 1.96 deviations, so 2.3 of them are 4.5. The point is for what ran before. */
START_TEST(the_split_is_within_its_margin_for_an_ordinary_user)
{
    NEEDS_PAUSES;
    shell_output("install -m 644 $ROOT/demo/split.py $STAGE");
    const char *truth = shell_output(
        "%s %s " STARTED UNTIL("grep -q %s /proc/$target/maps") "%s " ATTACH
                                                                "--interval 2ms; wait $target",
        bare(), splits[_i].command, splits[_i].mapping, bare());
    const json_t *report = report_of("");
    const double margin = margin_percent(report, splits[_i].largest);

    ck_assert_str_eq(text_at(report, "clock"), "ptrace");
    ck_assert_double_lt(margin, 8);
    ck_assert_double_lt(largest_error(truth, report), 2.3 * margin + 1);
    ck_assert_double_gt(share_of_whole_stacks(report), 0.95);
}

/* Fails unless nearly all of the worker's stacks are complete, and have the steps in order. One may
 * not: for an instruction or two, a return address that is left over can pass for the true one. */
static void assert_chain_is_true(void)
{
    const char *wrong =
        shell_output("sampler export --format folded " WORKER " test.prof | awk "
                     "'/^java/ { n = split($0, steps, \"Chain.step\"); for (i = 2; i <= n; i++) "
                     "if (steps[i] + 0 != i - 1) { print; break } }'");

    ck_assert_double_gt(share_like(WORKER, "^java.lang.Thread.run;"), 0.9);
    ck_assert_double_gt(share_like(WORKER, "Chain.step2"), 0.3);
    ck_assert_msg(count_lines(wrong) <= 1, "%s", wrong);
}

START_TEST(no_stack_skips_or_invents_a_caller)
{
    static const char *const modes[] = {"", "-XX:TieredStopAtLevel=1 -XX:-Inline",
                                        "-XX:-Inline -XX:CompileCommand=exclude,Chain::step2 "
                                        "-XX:CompileCommand=exclude,Chain::step5"};

    NEEDS_PAUSES;
    use(_i);
    for (int i = 0; i < COUNT(modes); i++) {
        shell_output("rm -f ready; $JAVA " CHAIN " " READY ATTACH "--interval 500us --duration 1s",
                     modes[i]);
        assert_chain_is_true();
    }
}

/* ZGC may have moved the name before the first sample. That leaves the kernel's 15 bytes. */
static const struct {
    const char *options, *name;
} layouts[] = {{"-XX:+UseZGC", "a worker with a"},
               {"-XX:+UseCompactObjectHeaders -Xint", "a worker with a long name"},
               {"-XX:+UseSerialGC -XX:-UseCompressedOops", "a worker with a long name"}};

START_TEST(each_collector_and_object_layout_is_read)
{
    NEEDS_PAUSES;
    use(NEWEST);
    shell_output("$JAVA " CHAIN " " READY ATTACH "--interval 1ms --duration 1s",
                 layouts[_i].options);
    ck_assert_double_gt(share_like("--focus Chain.step1", "^java.lang.Thread.run;"), 0.99);
    assert_contains(json_dumps(json_object_get(report_of(""), "threads"), 0), layouts[_i].name);
}

#define TRACES_IN_JVM                                                                              \
    "cat /proc/$target/timers; grep -h -e SigCgt -e TracerPid /proc/$target/status; "              \
    "cat /proc/$target/task/*/comm | grep Attach; grep -c sampler /proc/$target/maps; "

/* It cannot even be attached to. The lock is held until sampler's child has ended too. */
START_TEST(the_jvm_is_left_as_it_was_and_can_be_recorded_again)
{
    NEEDS_PAUSES;
    const struct outcome run = shell(
        "%s java -XX:+DisableAttachMechanism " CHAIN " " READY "{ " TRACES_IN_JVM "} >before; "
        "flock lock %s timeout -s KILL 0.5 " ATTACH
        "--clock wall 2>/dev/null; flock lock %s " ATTACH
        "--interval 1ms --duration 1s; { " TRACES_IN_JVM "} | diff before -; touch done; "
        "wait $target",
        bare(), "", bare(), bare());

    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.out, "");
    assert_chain_is_true();
}

START_TEST(a_jvm_in_a_container_has_its_frames)
{
    NEEDS_PAUSES;
    SKIP_UNLESS(shell("unshare -Urmpf --mount-proc true").status == 0, "namespaces are denied");
    shell_output("cp $STAGE/parts/Chain.class . && unshare -Urmpf --mount-proc --kill-child sh -c "
                 "'mount -t tmpfs -o noexec none /tmp && cp Chain.class /tmp && "
                 "exec java -cp /tmp Chain' " READY ATTACH "--interval 1ms --duration 1s");
    assert_chain_is_true();
}

START_TEST(blocked_threads_have_their_java_frames_and_their_waits_are_not_cut_short)
{
    static const char *const waits[] = {"sleeps",  "parks",   "waitsForNotice", "entersMonitor",
                                        "selects", "accepts", "reads"};
    char thread[64], stack[128];

    NEEDS_PAUSES;
    use(_i);
    ck_assert_str_eq(shell_output(SCENE "waits " JVM_STARTED ATTACH "--clock wall"), "");
    for (int i = 0; i < COUNT(waits); i++) {
        snprintf(thread, sizeof thread, "--thread 'the waiter that %s'", waits[i]);
        snprintf(stack, sizeof stack, "^java.lang.Thread.run;.*;Scenes.%s;.*waiting] ", waits[i]);
        ck_assert_msg(share_like(thread, stack) > 0.5, "%s",
                      shell_output("sampler export --format folded %s", thread));
    }
}

START_TEST(lines_are_those_of_a_stack_trace)
{
    NEEDS_PAUSES;
    use(_i);
    const char *truth = shell_output(SCENE "lines >lines " JVM_STARTED ATTACH
                                           "--clock wall --interval 1ms; sort lines");

    ck_assert_int_eq(count_lines(truth), 3);
    ck_assert_str_eq(shell_output("sampler report --by line --hide 'Scenes.burn*' "
                                  "--focus Scenes.lines | grep -of lines | sort -u"),
                     truth);
}

START_TEST(a_dependency_jar_is_a_library_and_the_main_jar_is_not)
{
    NEEDS_PAUSES;
    use(_i);
    shell_output("cp $PROGRAMS/java/jars/*.jar . ; $JAVA %s " JVM_STARTED ATTACH "--interval 2ms",
                 _i % 2 ? "-jar app.jar" : "-cp app.jar Main");
    const char *own = shell_output("sampler report --flat --own-code");

    assert_contains(shell_output("sampler report --by module"), " table-lib ");
    assert_contains(own, "Main.main");
    assert_lacks(own, "Table.crunch");
}

START_TEST(a_virtual_thread_has_its_callers_or_is_marked_as_cut)
{
    NEEDS_PAUSES;
    use(_i);
    shell_output(SCENE "virtual " JVM_STARTED ATTACH "--interval 1ms");
    ck_assert_double_eq(share_like("--focus Scenes.beforeYield", "Scenes.inVirtualThread"), 1);
    ck_assert_double_eq(
        share_like("--focus Scenes.afterYield", "Scenes.inVirtualThread|.virtual thread.;"), 1);
}

START_TEST(a_stopped_jvm_is_dumped_and_a_waiting_one_is_said_to_wait_in_its_own_code)
{
    NEEDS_PAUSES;
    const struct outcome run =
        shell("java -cp $PROGRAMS/java Stuck " READY "sleep 0.5; " ATTACH "--duration 0.5s; "
              "kill -STOP $target; sampler dump $target");

    assert_contains(run.out, "\"the left-hand thread\"");
    assert_contains(run.out, "Stuck.takeBoth  Stuck.java:");
    assert_contains(shell("sampler report").err, "in Stuck.takeBoth");
}

START_TEST(a_jvm_whose_tables_are_not_understood_gets_native_frames_and_a_note)
{
    NEEDS_PAUSES;
    shell_output(
        "echo 'int JNI_CreateJavaVM, JVM_GetClassDeclaredMethods; long gHotSpotVMStructs = 8; "
        "int main(void) { for (;;); }' | cc -x c - -rdynamic -o other; ./other " STARTED UNTIL(
            "grep -q /other /proc/$target/maps") ATTACH "--clock wall --duration 1s");
    assert_contains(shell("sampler report").err, "not HotSpot 8 to 25");
    ck_assert_double_gt(total_percent(report_of(""), "main"), 50);
}

START_TEST(perf_events_alone_leave_a_jvm_running_and_give_no_java_frames)
{
    SKIP_UNLESS(perf_is_allowed(0), "perf events are denied");
    shell_output("java " CHAIN " " READY ATTACH "--outside --duration 0.3s", "");
    ck_assert_str_ne(text_at(report_of(""), "clock"), "ptrace");
    assert_lacks(shell_output("sampler export --format folded"), "Chain.step");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("attach");
    TCase *java = add_profiling_case(suite, "java"), *each = add_profiling_case(suite, "each");

    tcase_add_loop_test(add_profiling_case(suite, "split"),
                        the_split_is_within_its_margin_for_an_ordinary_user, 0, COUNT(splits));
    tcase_add_loop_test(each, no_stack_skips_or_invents_a_caller, 0, VERSIONS);
    tcase_add_loop_test(each,
                        blocked_threads_have_their_java_frames_and_their_waits_are_not_cut_short, 0,
                        VERSIONS);
    tcase_add_loop_test(each, lines_are_those_of_a_stack_trace, 0, VERSIONS);
    tcase_add_loop_test(each, a_dependency_jar_is_a_library_and_the_main_jar_is_not, 0, VERSIONS);
    tcase_add_loop_test(each, a_virtual_thread_has_its_callers_or_is_marked_as_cut,
                        FIRST_WITH_VIRTUAL_THREADS, VERSIONS);
    tcase_add_loop_test(java, each_collector_and_object_layout_is_read, 0, COUNT(layouts));
    tcase_add_test(java, the_jvm_is_left_as_it_was_and_can_be_recorded_again);
    tcase_add_test(java, a_jvm_in_a_container_has_its_frames);
    tcase_add_test(java, a_stopped_jvm_is_dumped_and_a_waiting_one_is_said_to_wait_in_its_own_code);
    tcase_add_test(java, a_jvm_whose_tables_are_not_understood_gets_native_frames_and_a_note);
    tcase_add_test(java, perf_events_alone_leave_a_jvm_running_and_give_no_java_frames);
    return suite;
}
