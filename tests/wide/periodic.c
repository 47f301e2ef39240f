/* The hrtimer clock among other software: periodic loops in the runtimes, and a tracer. */
#include "support/runtimes.h"

#define SOURCES "$ROOT/tests/programs/"
#define NODE "$($ROOT/.ci/conda-env node20 nodejs=20)/bin/node "

static const char *const loops[] = {
    "/usr/bin/python3 " SOURCES "python/frame_loop.py 3 1000 spin",
    "/usr/bin/python3 " SOURCES "python/frame_loop.py 4 4000 sleep",
    "java -cp $PROGRAMS/java FrameLoop 4 4000 sleep",
    NODE SOURCES "node/frame_loop.js 3 1000 spin",
};

/* Six points are over four standard deviations, even with half a processor. */
START_TEST(each_stage_gets_its_true_share)
{
    const char *truth = shell_output("%s " RECORD "%s", restricted(NO_PERF), loops[_i]);
    const json_t *report = report_of("");

    ck_assert_str_eq(text_at(report, "clock"), "hrtimer");
    ck_assert_double_le(largest_error(truth, report), 6);
}

START_TEST(a_debugger_meets_no_trap)
{
    const char *traced =
        shell_output("strace -e trace=none -e signal=SYS %s $STAGE/workloads/frame_loop 1 5000 "
                     "sleep 2>&1",
                     preloaded(NO_PERF));

    assert_contains(traced, "exited with 0");
    assert_lacks(traced, "SIGSYS");
    assert_contains(shell_output("COLUMNS=300 sampler report 2>&1"), "because of a debugger");
}

/* It must see the wait, or it takes what the mutex protects for a race. */
START_TEST(thread_sanitizer_still_sees_waits_on_conditions)
{
    shell_output("gcc -O2 -D_GNU_SOURCE -fsanitize=thread " SOURCES "parts/takes_turns.c -o turns");
    ck_assert_str_eq(shell_output("setarch -R %s ./turns 2>&1", preloaded(NO_PERF)), "");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("periodic runtimes");
    TCase *tests = add_profiling_case(suite, "periodic");

    tcase_add_loop_test(tests, each_stage_gets_its_true_share, 0, COUNT(loops));
    tcase_add_test(tests, a_debugger_meets_no_trap);
    tcase_add_test(tests, thread_sanitizer_still_sees_waits_on_conditions);
    return suite;
}
