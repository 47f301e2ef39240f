/* Stacks through other people's assembly, linkers and runtimes. */
#include <stdlib.h>

#include "support/profiled.h"
#include "support/stepping.h"

#define STACKS "sampler export --format folded test.prof"

static const char *const plt_builds[] = {
    "-O2 -fuse-ld=lld " STACK_SOURCES "/compiled.c",
    "-O2 -fuse-ld=lld -Wl,-z,lazy " STACK_SOURCES "/compiled.c",
    "-O2 -fuse-ld=mold " STACK_SOURCES "/compiled.c",
    "-O2 -fuse-ld=mold -Wl,-z,lazy " STACK_SOURCES "/compiled.c",
};

/* The three instructions that ask the loader to bind a function, once, are given as cut. */
START_TEST(a_plt_without_unwind_data_has_its_true_callers)
{
    NEEDS_STEPPING();
    ck_assert_double_ge(step_through(plt_builds[_i], "compiled", _i % 2 ? 0.005 : 0), 2);
}

START_TEST(gmp_has_its_true_callers_at_every_instruction)
{
    NEEDS_STEPPING();
    ck_assert_double_ge(
        step_through("-O2 " STACK_SOURCES "/arithmetic.c -lgmp", "arithmetic", 0.01), 10000);
}

START_TEST(x264_has_its_true_callers_at_every_instruction)
{
    NEEDS_STEPPING();
    setenv("SIDE", "16", 1);
    ck_assert_double_ge(step_through("-O2 " STACK_SOURCES "/encode.c -lx264", "encode", 0.01),
                        10000);
}

START_TEST(time_in_assembly_counts_towards_its_caller)
{
    shell_output("gcc -O2 -o program " STACK_SOURCES "/%s && %s ./program",
                 _i ? "encode.c -lx264" : "arithmetic.c -lgmp", preloaded(AS_USER));
    const json_t *report = report_of("");

    ck_assert_double_ge(share_of_whole_stacks(report), 0.95);
    ck_assert_double_ge(total_percent(report, "main"), 95);
}

START_TEST(ruby_has_whole_stacks_in_its_fibers_too)
{
    shell_output("cp " STACK_SOURCES "/fibers.rb . && %s ruby fibers.rb", preloaded(AS_USER));
    const json_t *report = report_of("");

    ck_assert_double_ge(share_of_whole_stacks(report), 0.95);
    ck_assert_double_ge(total_percent(report, "[coroutine]"), 10);
    ck_assert_double_le(total_percent(report, "[coroutine]"), 55); /* it does a third of the work */
}

START_TEST(a_goroutine_is_a_root_of_its_own)
{
    shell_output("GOCACHE=$ROOT/build/go-cache CGO_ENABLED=1 go build -o program " STACK_SOURCES
                 "/goroutines.go && %s ./program",
                 preloaded(AS_USER));

    ck_assert_double_ge(share_of_whole_stacks(report_of("")), 0.95);
    ck_assert_str_eq(shell_output(STACKS " | grep -E '^.goroutine.*;(main.fibonacci|in_c) ' | "
                                         "grep -oP '^.*?;main.work;.*?\\b(main.fibonacci|in_c)' | "
                                         "sed 's/work;.*;/work;/' | LC_ALL=C sort -u"),
                     "[goroutine];runtime.goexit;main.main.func1;main.work;in_c\n"
                     "[goroutine];runtime.goexit;main.main.func1;main.work;main.fibonacci\n");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("foreign stacks");
    TCase *tests = add_case(suite, "stepping");

    tcase_set_timeout(tests, 300);
    tcase_add_loop_test(tests, a_plt_without_unwind_data_has_its_true_callers, 0,
                        COUNT(plt_builds));
    tcase_add_test(tests, gmp_has_its_true_callers_at_every_instruction);
    tcase_add_test(tests, x264_has_its_true_callers_at_every_instruction);

    tests = add_profiling_case(suite, "sampling");
    tcase_set_timeout(tests, 300);
    add_test_both_ways(tests, time_in_assembly_counts_towards_its_caller);
    tcase_add_test(tests, ruby_has_whole_stacks_in_its_fibers_too);
    tcase_add_test(tests, a_goroutine_is_a_root_of_its_own);
    return suite;
}
