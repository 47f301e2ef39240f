/* The locks of Rust, CPython and Java, and Java's heap. */
#include <stdio.h>
#include <stdlib.h>

#include "support/locks.h"

#define CONDA(name, package) "$($ROOT/.ci/conda-env " name " " package ")/bin/"
#define JAVA_8 CONDA("jdk8", "openjdk=8") "java "
#define JAVA_25 CONDA("jdk25", "openjdk=25") "java "
#define CONTENDS "-cp $PROGRAMS/locks Contends "
#define ALLOCATES "-Xmx600m -cp $PROGRAMS/java Allocates"
#define PYTHON_SCRIPT "python3 $ROOT/tests/programs/locks/contends.py"

enum { DOWNLOAD_SECONDS = 600 };

static const char *const contenders[] = {
    "$PROGRAMS/locks/contends mutex",
    "$PROGRAMS/locks/contends reader",
    "$PROGRAMS/locks/contends writer",
    "/usr/bin/" PYTHON_SCRIPT,
    CONDA("python3.9", "python=3.9") PYTHON_SCRIPT,
    CONDA("python3.15", "python=3.15") PYTHON_SCRIPT,
    "java " CONTENDS "monitor",
    "java -Xcomp -XX:TieredStopAtLevel=1 -XX:CompileCommand=quiet "
    "-XX:CompileCommand=compileonly,Contends::hold " CONTENDS "monitor",
    "java -agentpath:$ROOT/build/libsampler-jvm.so -Xcheck:jni " CONTENDS "reentrant",
    JAVA_8 CONTENDS "reentrant",
    JAVA_25 CONTENDS "monitor",
    JAVA_25 CONTENDS "readwrite",
};

/* On a crowded machine, these programs' own clocks also count some waiting for a processor. */
START_TEST(waiter_and_holders_match_the_programs_clock)
{
    assert_delays_are_true(shell_output(RECORD "--locks %s", contenders[_i]), 0.25);
    ck_assert_double_le(share_like("--value delay", "in_?[cC]ondition"), 0.05);
}

/* The least amount rests on 2,000 samples, so the tolerance is ten standard deviations. */
static void assert_bytes(const char *value, const char *method, double bytes)
{
    const json_t *report = shell_json("sampler report --json --value %s test.prof", value);

    ck_assert_double_eq_tol(total_percent(report, method) / 100 * number_at(report, "total"), bytes,
                            0.2 * bytes + 5e6);
}

START_TEST(javas_heap_matches_its_own_count)
{
    const char *truth = shell_output(RECORD "--heap=64k %s " ALLOCATES, _i ? JAVA_25 : "java");
    double allocated, in_use;
    char method[64];

    ck_assert_int_eq(count_lines(truth), 3);
    for (int used; sscanf(truth, "%63s %lf %lf%n", method, &allocated, &in_use, &used) == 3;
         truth += used) {
        assert_bytes("alloc_space", method, allocated);
        assert_bytes("inuse_space", method, in_use);
    }
    ck_assert_double_ge(share_like("--value alloc_space --focus Allocates.keeps", "keeps [0-9.]+$"),
                        0.9);
}

START_TEST(a_jvm_that_cannot_sample_its_heap_gets_a_note)
{
    shell_output(RECORD "--heap " JAVA_8 ALLOCATES);
    assert_contains(shell("sampler report test.prof").err, "needs JDK 11");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("runtime events");
    TCase *tests = add_case(suite, "runtime events");

    tcase_set_timeout(tests, DOWNLOAD_SECONDS);
    tcase_add_loop_test(tests, waiter_and_holders_match_the_programs_clock, 0, COUNT(contenders));
    add_test_both_ways(tests, javas_heap_matches_its_own_count);
    tcase_add_test(tests, a_jvm_that_cannot_sample_its_heap_gets_a_note);
    return suite;
}
