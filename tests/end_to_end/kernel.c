/* `record --kernel`. */
#include "support/profiled.h"

#define READ_RANDOM "dd if=/dev/urandom of=/dev/null bs=1M count=50"

static bool may_see_kernel(int conditions)
{
    return perf_is_allowed(conditions) &&
           shell("%s grep -q '^ffff' /proc/kallsyms", restricted(conditions)).status == 0;
}

static const char *const ways[] = {"--kernel", "--outside"};

START_TEST(the_kernels_functions_are_under_the_users_stack)
{
    SKIP_UNLESS(may_see_kernel(0), "the kernel is hidden from this user");
    shell_output("sampler record -o test.prof %s " READ_RANDOM, ways[_i]);
    const json_t *report = report_of("");

    ck_assert_double_gt(total_percent(report, "vfs_read"), 70);
    ck_assert_double_lt(self_percent(report, "[kernel]"), 5);
    shell_output("sampler export --format folded test.prof >stacks && "
                 "grep -q 'read;\\[kernel\\];.*;vfs_read;' stacks && ! grep "
                 "'\\[kernel\\].*\\[kernel\\]' stacks");
    ck_assert_double_gt(self_percent(report_of("--own-code"), "[kernel]"), 70);
}
END_TEST

START_TEST(without_privilege_one_message_says_what_is_needed)
{
    const int conditions = _i ? AS_USER : NO_PERF;

    SKIP_UNLESS(!may_see_kernel(conditions), "every user may see the kernel here");
    const struct outcome outcome =
        shell("%s $STAGE/sampler record --kernel echo ran", restricted(conditions));

    assert_contains(outcome.err, "CAP_PERFMON");
    ck_assert_int_eq(count_lines(outcome.err), 1);
    ck_assert_int_eq(outcome.status, 1);
    ck_assert_str_eq(outcome.out, "");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("kernel");
    TCase *tests = add_profiling_case(suite, "kernel");

    tcase_add_loop_test(tests, the_kernels_functions_are_under_the_users_stack, 0, COUNT(ways));
    add_test_both_ways(tests, without_privilege_one_message_says_what_is_needed);
    return suite;
}
