/* Programs that we did not write, and targets that need another toolchain or allocator. */
#include "support/targets.h"

#define REAL "$ROOT/tests/programs/workloads/real.sh"

static const char *const stripped_programs[] = {"sqlite3", "python3", "lua", "perl",
                                                "dd",      "xz",      "zstd"};

START_TEST(stripped_programs_have_whole_stacks)
{
    shell_output(REAL " prepare && chmod a+r input");
    shell_output(REAL " %s %s >/dev/null", stripped_programs[_i], preloaded(AS_USER));
    const json_t *report = report_of("");

    ck_assert_double_ge(number_at(report, "samples"), 100);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.995);
}

START_TEST(jemalloc_may_be_preloaded_before_or_after)
{
    check_target("tests/programs/targets/inside_libc_locks.c", _i,
                 _i ? "LD_PRELOAD=libjemalloc.so.2:$LIBRARY"
                    : "LD_PRELOAD=$LIBRARY:libjemalloc.so.2");
}

START_TEST(go_with_c_is_unharmed_and_profiled)
{
    check_target("tests/programs/targets/go_with_c.go", _i ? AS_USER | NO_PERF : FAST, "");
}

/* Go's compiler is static, and `go` starts it, and leaves, by raw system calls. */
START_TEST(a_go_build_owns_up_to_its_compiler)
{
    const struct outcome run = shell("GOCACHE=$PWD/cache %s go build -a strconv", preloaded(0));

    ck_assert_int_eq(run.status, 0);
    ck_assert_double_gt(number_at(report_of(""), "unsampled_seconds"), 0.5 * run.cpu_seconds);
    ck_assert_double_lt(number_at(report_of(""), "unsampled_seconds"), run.cpu_seconds);
    assert_contains(shell("sampler report").err, "compile");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("real programs");
    TCase *tests = add_profiling_case(suite, "real");

    tcase_add_loop_test(tests, stripped_programs_have_whole_stacks, 0, COUNT(stripped_programs));
    add_test_both_ways(tests, jemalloc_may_be_preloaded_before_or_after);
    add_test_both_ways(tests, go_with_c_is_unharmed_and_profiled);
    tcase_add_test(tests, a_go_build_owns_up_to_its_compiler);
    return suite;
}
