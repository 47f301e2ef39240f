/* The views of `sampler report`, on profiles whose contents are known. */
#include <math.h>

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

    assert_contains(report.out, "./split --fast: 1.00 s of CPU, 1,000 samples (one every 1 ms)");
    assert_contains(report.out, "ended: exit 0");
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

Suite *make_suite(void)
{
    Suite *suite = suite_create("report");
    TCase *tests = add_case(suite, "views");

    tcase_add_test(tests, json_has_shares_margins_and_totals);
    tcase_add_test(tests, overview_hides_start_up_and_small_calls);
    tcase_add_test(tests, folded_counts_are_time_in_intervals);
    return suite;
}
