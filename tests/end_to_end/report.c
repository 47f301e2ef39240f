/* What `sampler report` prints, and how it suits the terminal. */
#include <math.h>
#include <stdlib.h>

#include "support/shell.h"
#include "support/synthetic.h"

static void write_split(void)
{
    struct synthetic *image = synthetic_open("split.prof", 100);

    image->process.command = (struct bytes){"./split\0--fast", 14};
    synthetic_stack(image, "_start;main;first;clock", 400);
    synthetic_stack(image, "_start;main;second;clock", 450);
    synthetic_stack(image, "_start;main;second", 50);
    synthetic_stack(image, "_start;main;third;clock", 98);
    synthetic_stack(image, "_start;main;tiny", 2);
    synthetic_end(image, ENDED_BY_EXIT, 0);
}

START_TEST(json_has_shares_margins_and_totals)
{
    write_split();
    const json_t *report = shell_json("sampler report --json");
    const json_t *hottest = json_array_get(json_object_get(report, "functions"), 0);

    ck_assert_double_eq(number_at(report, "samples"), 1000);
    ck_assert_double_eq(number_at(report, "complete_stacks"), 1000);
    ck_assert_double_eq(number_at(report, "seconds"), 1);
    ck_assert_double_eq(number_at(report, "achieved_interval_ns"), 1e6);
    ck_assert_str_eq(text_at(report, "clock"), "perf");
    ck_assert_double_eq(total_percent(report, "second"), 50);
    ck_assert_double_eq(self_percent(report, "second"), 5);
    ck_assert_str_eq(text_at(hottest, "name"), "clock");
    ck_assert_double_eq_tol(number_at(hottest, "margin_percent"), 196 * sqrt(0.948 * 0.052 / 1000),
                            0.2);
}
END_TEST

START_TEST(overview_hides_start_up_and_small_calls)
{
    write_split();
    const struct outcome report = shell("sampler report");

    assert_contains(report.out, "./split --fast: 1.00 s of CPU, 1,000 samples");
    assert_contains(report.out, "), 1.00 s elapsed");
    assert_contains(report.out, "split.prof; ended: exit 0");
    assert_contains(report.out, "  50.0% ±3.1      5.0%  ├─ second");
    assert_lacks(report.out, "_start");
    assert_lacks(report.out, "tiny");
    ck_assert_str_eq(report.err, "");
}
END_TEST

START_TEST(folded_counts_are_time_in_intervals)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main;fine", 3);
    image->sample.weight_ns = 4 * NS_PER_MS;
    image->sample.flags = SAMPLE_KERNEL;
    synthetic_stack(image, "main;read", 2);
    synthetic_close(image);
    ck_assert_str_eq(shell_output("sampler export --format folded"),
                     "main;fine 3\nmain;read;[kernel] 8\n");
}
END_TEST

/* Deep chains, wide fans and long names, as in a compiler. */
static void write_thicket(void)
{
    struct synthetic *image = synthetic_open("a.prof", 100);
    uint64_t seed = 1;
    char stack[16384];

    for (int i = 0; i < 300; i++) {
        int length = sprintf(stack, "main");
        for (int depth = 0; depth < 60; depth++) {
            const int branch = depth % 7 == 6 ? (int)random_below(&seed, 3) : 0;
            length += sprintf(stack + length, ";step_%d_%0*d", depth, depth % 5 ? 1 : 150, branch);
        }
        synthetic_stack(image, stack, 1 + i % 3);
        synthetic_flush(image);
    }
    synthetic_close(image);
}

START_TEST(overview_fits_one_screen)
{
    write_thicket();
    const char *report = shell_output("sampler report");

    ck_assert_int_le(count_lines(report), 42);
    assert_contains(report, "└─ (5 more) › step_12_0");
    assert_contains(report, "step_59_0");
}
END_TEST

static const char *const views[] = {"",
                                    "--tree --min 1",
                                    "--flat",
                                    "--callers step_59_0 --min 5",
                                    "--by thread",
                                    "--by process",
                                    "--by line"};

START_TEST(views_fit_the_width_in_any_locale)
{
    write_thicket();
    for (int columns = 40; columns <= 130; columns += 45) {
        const char *ascii = "LC_ALL=C sampler report";
        ck_assert_int_le(
            strtol(shell_output("COLUMNS=%d sampler report %s | wc -L", columns, views[_i]), NULL,
                   10),
            columns);
        ck_assert_str_eq(shell_output("COLUMNS=%d %s %s | LC_ALL=C sed -En '/[^ -~]|.{%d}/p'",
                                      columns, ascii, views[_i], columns + 1),
                         "");
    }
}
END_TEST

START_TEST(colour_is_for_terminals_only)
{
    write_split();
    assert_contains(shell_output("TERM=xterm NO_COLOR= script -qec 'sampler report' /dev/null"),
                    "\033[1m");
    assert_lacks(shell_output("TERM=xterm NO_COLOR=1 script -qec 'sampler report' /dev/null"),
                 "\033");
    assert_lacks(shell_output("TERM=xterm NO_COLOR= sampler report"), "\033");
}
END_TEST

START_TEST(names_stay_text)
{
    static const char name[] = "é\033[2J\"\\\n\xc2\x9b\xff</script>";
    struct synthetic *image = synthetic_open("a.prof", 100);

    image->process.command = image->process.program = bytes_of_text(name);
    synthetic_add(image, (struct record){RECORD_THREAD, .thread = {100, bytes_of_text(name)}});
    synthetic_add(image, (struct record){RECORD_NOTE, .note = {bytes_of_text(name)}});
    synthetic_stack(image, name, 1);
    synthetic_close(image);

    const char *all = shell_output(
        "for c in report samples 'report --by '{thread,process} 'report --json' "
        "'export --format folded' 'diff a.prof a.prof --min 0'; do sampler $c 2>&1; done");
    assert_contains(all, "é?[2J\"\\?\?\?</script>");
    ck_assert(!strpbrk(all, "\033\x9b\xff"));
    ck_assert_double_eq(
        total_percent(shell_json("sampler report --json"), "é\033[2J\"\\\n\xc2\x9b\ufffd</script>"),
        100);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("report");
    TCase *tests = add_case(suite, "views");

    tcase_add_test(tests, json_has_shares_margins_and_totals);
    tcase_add_test(tests, overview_hides_start_up_and_small_calls);
    tcase_add_test(tests, folded_counts_are_time_in_intervals);
    tcase_add_test(tests, overview_fits_one_screen);
    tcase_add_loop_test(tests, views_fit_the_width_in_any_locale, 0, COUNT(views));
    tcase_add_test(tests, colour_is_for_terminals_only);
    tcase_add_test(tests, names_stay_text);
    return suite;
}
