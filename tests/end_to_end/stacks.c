#include "support/profiled.h"

START_TEST(unwinder_agrees_with_backtrace)
{
    static const char *const hard_places[] = {"vdso", "plt", "signal_frame", "realigned"};
    const json_t *counts = shell_json("$STAGE/parts/against_backtrace");

    ck_assert_double_eq(number_at(counts, "different"), 0);
    for (int i = 0; i < COUNT(hard_places); i++)
        ck_assert_msg(number_at(counts, hard_places[i]) >= 10, "few in %s", hard_places[i]);
}

START_TEST(a_very_deep_stack_keeps_both_ends_and_shows_the_cut)
{
    shell_output("%s $STAGE/hosts/deep_recursion", preloaded(0));
    const char *stack =
        shell_output("sampler export --format folded test.prof | grep burn_at_depth | sed -n 1p | "
                     "tr ';' '\\n'");

    assert_contains(stack, "\nmain\n");
    assert_contains(stack, "descend\n[");
    ck_assert_int_ge(count_lines(stack), 1025);
    ck_assert_int_le(count_lines(stack), 1035); /* with what is inlined */
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("stacks");
    TCase *tests = add_profiling_case(suite, "stacks");

    tcase_add_test(tests, unwinder_agrees_with_backtrace);
    tcase_add_test(tests, a_very_deep_stack_keeps_both_ends_and_shows_the_cut);
    return suite;
}
