#include "support/profiled.h"
#include "support/stepping.h"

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
    shell_output("%s $STAGE/targets/deep_recursion", preloaded(0));
    const char *stack =
        shell_output("sampler export --format folded test.prof | grep burn_at_depth | sed -n 1p | "
                     "tr ';' '\\n'");

    assert_contains(stack, "\nmain\n");
    assert_contains(stack, "descend\n[");
    ck_assert_int_ge(count_lines(stack), 1025);
    ck_assert_int_le(count_lines(stack), 1035); /* with what is inlined */
}

static const char *const described_functions[] = {"based_on_rbp", "expressions"};

START_TEST(any_valid_unwind_data_is_followed)
{
    NEEDS_STEPPING();
    ck_assert_double_eq(step_through(STACK_SOURCES "/described.S", described_functions[_i], 0), 0);
}

static const char *const headerless_builds[] = {
    "-O2 -Wl,--no-eh-frame-hdr " STACK_SOURCES "/compiled.c",
    "-O2 -Wl,--no-eh-frame-hdr,-z,noseparate-code " STACK_SOURCES "/compiled.c",
};

START_TEST(unwind_data_is_found_without_its_header)
{
    NEEDS_STEPPING();
    ck_assert_double_eq(step_through(headerless_builds[_i], "compiled", 0), 0);
    assert_lacks(shell_output("readelf -lW code.so"), "GNU_EH_FRAME");
}

START_TEST(assembly_without_unwind_data_has_its_true_callers)
{
    NEEDS_STEPPING();
    ck_assert_double_ge(step_through(STACK_SOURCES "/bare.S", "assembly", 0), 100);
}

static const char *const bare_builds[] = {
    "-O0 -fno-asynchronous-unwind-tables " STACK_SOURCES "/compiled.c",
    "-O2 -fno-asynchronous-unwind-tables " STACK_SOURCES "/compiled.c",
};

START_TEST(compiled_code_without_unwind_data_has_its_true_callers)
{
    NEEDS_STEPPING();
    ck_assert_double_ge(step_through(bare_builds[_i], "compiled", 0), 50);
}

START_TEST(a_coroutine_is_a_root_of_its_own)
{
    shell_output("%s $STAGE/targets/coroutines", preloaded(_i ? AS_USER | NO_PERF : 0));

    ck_assert_double_ge(share_of_whole_stacks(report_of("")), 0.97);
    ck_assert_str_eq(shell_output("sampler export --format folded test.prof | "
                                  "grep -o '.*burn_in_coroutine' | sort -u"),
                     "[coroutine];burn_in_coroutine\n");
}

static const struct {
    const char *target;
    int conditions;
} wrapped_targets[] = {{"short_threads", FAST},
                       {"work_in_handlers", FAST},
                       {"dlopen_storm", FAST},
                       {"timed_waits", WALL}};

/* These spend much of their time in calls that the library wraps, or in handlers behind its own. */
START_TEST(the_librarys_own_frames_never_show)
{
    shell_output("%s $STAGE/targets/%s", preloaded(wrapped_targets[_i].conditions),
                 wrapped_targets[_i].target);
    const char *modules = shell_output(
        "sampler report --json test.prof | grep -oP '\"module\": *\"[^\"]*' | sort -u");

    assert_contains(modules, "libc.so");
    assert_lacks(modules, "libsampler");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("stacks");
    TCase *tests = add_profiling_case(suite, "stacks");

    tcase_add_test(tests, unwinder_agrees_with_backtrace);
    tcase_add_test(tests, a_very_deep_stack_keeps_both_ends_and_shows_the_cut);
    add_test_both_ways(tests, a_coroutine_is_a_root_of_its_own);
    tcase_add_loop_test(tests, the_librarys_own_frames_never_show, 0, COUNT(wrapped_targets));

    tests = add_case(suite, "stepping");
    tcase_add_loop_test(tests, any_valid_unwind_data_is_followed, 0, COUNT(described_functions));
    tcase_add_loop_test(tests, unwind_data_is_found_without_its_header, 0,
                        COUNT(headerless_builds));
    tcase_add_test(tests, assembly_without_unwind_data_has_its_true_callers);
    tcase_add_loop_test(tests, compiled_code_without_unwind_data_has_its_true_callers, 0,
                        COUNT(bare_builds));
    return suite;
}
