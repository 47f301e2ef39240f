/* Where `html` and `diff --html` write. What they write is tested in tests/browser. */
#include "support/shell.h"

static void write_inputs(void)
{
    shell_output("echo 'main;a 900' >one.prof; echo 'main;b 900' >two.prof");
}

START_TEST(the_page_goes_to_stdout_or_to_the_named_file)
{
    write_inputs();
    const char *page = shell_output("sampler html one.prof");

    ck_assert_ptr_eq(strstr(page, "<!DOCTYPE html>"), page);
    ck_assert_str_eq(shell_output("sampler html one.prof -o page && cat page"), page);
}
END_TEST

START_TEST(a_terminal_gets_the_name_of_a_file_instead)
{
    write_inputs();
    assert_contains(shell_output("script -qec 'sampler html one.prof' log"), "wrote one.html");
    shell_output("script -qec 'sampler diff --html one.prof two.prof' log");
    shell_output("grep -q '</html>' one.html && grep -q '</html>' sampler-diff.html");
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *message;
} failures[] = {
    {"html one.prof -o /dev/full", 1, "cannot write /dev/full"},
    {"diff --html one.prof two.prof -o none/page", 1, "cannot write none/page"},
    {"diff --html --json one.prof two.prof", 2, "choose one"},
    {"diff -o page one.prof two.prof", 2, "--html"},
    {"diff --html --fail-above 2 -o page one.prof two.prof", 3, "b grew"},
};

START_TEST(a_failure_has_its_status_and_cause)
{
    write_inputs();
    const struct outcome outcome = shell("sampler %s", failures[_i].arguments);

    ck_assert_int_eq(outcome.status, failures[_i].status);
    assert_contains(outcome.err, failures[_i].message);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("html");
    TCase *tests = add_case(suite, "output");

    tcase_add_test(tests, the_page_goes_to_stdout_or_to_the_named_file);
    tcase_add_test(tests, a_terminal_gets_the_name_of_a_file_instead);
    tcase_add_loop_test(tests, a_failure_has_its_status_and_cause, 0, COUNT(failures));
    return suite;
}
