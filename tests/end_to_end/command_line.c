/* Wrong usage, and output that cannot be written. */
#include "support/shell.h"
#include "support/synthetic.h"

static void write_profile(void)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main;firstMethod", 10);
    synthetic_close(image);
}

static const struct {
    const char *arguments, *message;
} mistakes[] = {
    {"", "usage: sampler"},
    {"reprot", "did you mean report?"},
    {"report --tre", "did you mean --tree?"},
    {"report -json", "did you mean --json?"},
    {"report --zzzzzz", "sampler report --help"},
    {"report --callers", "needs a value"},
    {"report --json=1", "takes no value"},
    {"report --tree --flat", "choose one"},
    {"report --by thraed", "did you mean thread?"},
    {"report --by label", "did you mean label:KEY?"},
    {"report --label route", "KEY=VALUE"},
    {"report --from 5", "ambiguous without a unit"},
    {"report --from 5s --to 2s", "later than"},
    {"report --min much", "a number from 0 to 100"},
    {"report --symbols nowhere", "No such file"},
    {"report --callers fristMethod", "did you mean firstMethod?"},
    {"report --focus firstmethod", "did you mean firstMethod?"},
    {"annotate", "needs a function"},
    {"annotate mian", "did you mean main?"},
    {"export", "needs --format"},
    {"export --format foldd", "did you mean folded?"},
    {"diff a.prof", "two profiles"},
    {"diff --fail-slower -1 a.prof a.prof", "a number from 0 to"},
    {"diff --focus mian a.prof a.prof", "did you mean main?"},
    {"record --runs 3 true", "needs a folder"},
    {"record --runs 2.5 -o runs true", "a whole number from 1"},
    {"compare --runs 0 true true", "a whole number from 1"},
    {"compare --interval 5 true true", "--interval"},
    {"compare ./old input ./new input", "each in quotes"},
    {"diff --fail-above nan a.prof a.prof", "a number from 0 to 100"},
};

START_TEST(wrong_usage_is_named_and_exits_with_2)
{
    write_profile();
    const struct outcome outcome = shell("sampler %s", mistakes[_i].arguments);

    assert_contains(outcome.err, mistakes[_i].message);
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_str_eq(outcome.out, "");
}
END_TEST

START_TEST(version_is_the_makefiles)
{
    ck_assert_str_eq(shell_output("sampler --version"),
                     shell_output("sed -n 's/^VERSION := /sampler /p' $ROOT/Makefile"));
}
END_TEST

START_TEST(failed_write_exits_with_1)
{
    write_profile();
    const struct outcome to_stdout = shell("sampler report >/dev/full");
    const struct outcome to_file = shell("sampler export --format=folded -o/dev/full");

    assert_contains(to_stdout.err, "No space left");
    assert_contains(to_file.err, "cannot write /dev/full: No space left");
    ck_assert(to_stdout.status == 1 && to_file.status == 1);
}
END_TEST

START_TEST(closed_pipe_is_quiet)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main;work", 50000);
    synthetic_close(image);
    const struct outcome outcome = shell("trap '' PIPE; sampler samples | head -1");
    ck_assert_int_eq(count_lines(outcome.out), 1);
    ck_assert_str_eq(outcome.err, "");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("command line");
    TCase *tests = add_case(suite, "usage");

    tcase_add_loop_test(tests, wrong_usage_is_named_and_exits_with_2, 0, COUNT(mistakes));
    tcase_add_test(tests, version_is_the_makefiles);
    tcase_add_test(tests, failed_write_exits_with_1);
    tcase_add_test(tests, closed_pipe_is_quiet);
    return suite;
}
