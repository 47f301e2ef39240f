/* A musl program cannot load the library. Like a static one, it runs unharmed. */
#include "support/profiled.h"

static void build(void)
{
    shell_output("echo 'int main(void) { char *list = getenv(\"LD_PRELOAD\"); printf(\"[%%s]\", "
                 "list ? list : \"\"); return 7; }' | "
                 "musl-gcc -include stdio.h -include stdlib.h -x c - -o with-musl && "
                 "echo \"#! $PWD/with-musl -x\" >script && chmod +x script && cp with-musl java");
}

static const char *const musl_commands[] = {"./with-musl", "with-musl", "./script", "./java",
                                            "/lib/ld-musl-*.so.1 ./with-musl"};

START_TEST(without_perf_events_record_runs_it_and_says_why_it_is_not_sampled)
{
    const struct outcome run = shell("PATH=$PATH:$PWD %s sampler record --outside -- %s",
                                     restricted(NO_PERF), musl_commands[_i]);

    ck_assert_int_eq(run.status, 7);
    ck_assert_str_eq(run.out, "[]");
    assert_contains(run.err, "is linked with musl");
}

START_TEST(record_samples_it_from_outside)
{
    SKIP_UNLESS(perf_is_allowed(0), "perf events are denied");
    const char *truth =
        shell_output("musl-gcc -O2 $ROOT/demo/split.c -o split && sampler record -o "
                     "test.prof ./split --slice 10 --seconds 1");
    ck_assert_double_lt(largest_error(truth, report_of("")), 2);
}

#define PYTHON(code)                                                                               \
    "/usr/bin/python3 -c 'import ctypes, os, subprocess, threading; "                              \
    "threading.Thread(target=print, kwargs={\"end\": \"\"}).start(); " code "'"

static const char *const parents[] = {
    "sh -c './with-musl; exit'",
    "bash -c ./script",
    "env with-musl",
    PYTHON("exit(subprocess.call([\"with-musl\"]))"),
    PYTHON("exit(os.system(\"./with-musl\") >> 8)"),
    PYTHON("os.posix_spawnp(\"with-musl\", [\"x\"], os.environ); exit(os.wait()[1] >> 8)"),
    PYTHON("os.posix_spawn(\"script\", [\"x\"], os.environ); exit(os.wait()[1] >> 8)"),
    PYTHON("os.execve(os.open(\"with-musl\", 0), [\"x\"], os.environ)"),
};

START_TEST(a_sampled_program_can_start_it)
{
    const struct outcome run = shell("PATH=$PATH:$PWD %s %s", preloaded(AS_USER), parents[_i]);

    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(run.out, "[]");
    ck_assert_int_eq(run.status, 7);
}

START_TEST(other_preloaded_libraries_stay)
{
    ck_assert_str_eq(shell("LD_PRELOAD=\"libm.so.6:$LIBRARY:$STAGE/libsampler-heap.so libdl.so.2\" "
                           "env ./with-musl")
                         .out,
                     "[libm.so.6:libdl.so.2]");
}

START_TEST(a_glibc_sibling_is_still_sampled)
{
    shell_output("%s sh -c './with-musl; $STAGE/demo/split --slice 5 --seconds 0.3'", preloaded(0));
    ck_assert_double_ge(total_percent(report_of(""), "secondMethod"), 10);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("musl");
    TCase *tests = add_profiling_case(suite, "musl");

    tcase_add_checked_fixture(tests, build, NULL);
    tcase_add_loop_test(tests, without_perf_events_record_runs_it_and_says_why_it_is_not_sampled, 0,
                        COUNT(musl_commands));
    tcase_add_test(tests, record_samples_it_from_outside);
    tcase_add_loop_test(tests, a_sampled_program_can_start_it, 0, COUNT(parents));
    tcase_add_test(tests, other_preloaded_libraries_stay);
    tcase_add_test(tests, a_glibc_sibling_is_still_sampled);
    return suite;
}
