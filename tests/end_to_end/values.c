/* Each reading command on the values of the heap and of locks. */
#include "support/events.h"
#include "support/shell.h"

#define MIB (1 << 20)

static const struct {
    const char *name, *unit;
    double total;
    const char *function, *figure;
} values[] = {
    {"alloc_space", "bytes", 12 * MIB, "churn", "12.00 MiB"},
    {"alloc_objects", "count", 6, "churn", "6 allocations"},
    {"inuse_space", "bytes", MIB, "leak", "1.00 MiB"},
    {"inuse_objects", "count", 1, "leak", "1 block"},
    {"peak_space", "bytes", 4 * MIB, "spike", "4.00 MiB"},
    {"delay", "nanoseconds", 50e6, "reader", "50 ms"},
    {"contentions", "count", 2, "reader", "2 waits"},
    {"delay_caused", "nanoseconds", 50e6, "writer", "50 ms"},
};

START_TEST(each_value_has_its_total_and_its_stacks)
{
    events_write_mix("a.prof", 1);
    const json_t *report = shell_json("sampler report --json --value %s", values[_i].name);
    const struct outcome text = shell("sampler report --value %s", values[_i].name);

    ck_assert_double_eq(number_at(report, "total"), values[_i].total);
    ck_assert_str_eq(text_at(report, "unit"), values[_i].unit);
    ck_assert_double_ge(total_percent(report, values[_i].function), 66);
    ck_assert_double_eq(total_percent(report, "compute"), 0);
    assert_contains(text.out, values[_i].figure);
    assert_contains(text.out, values[_i].function);
    ck_assert_str_eq(text.err, "");
}
END_TEST

START_TEST(with_no_value_time_comes_first_and_then_each_kind)
{
    events_write_mix("a.prof", 1);
    const char *text = shell_output("sampler report");

    for (const char *const *part =
             (const char *[]){"100 ms of CPU", "compute", "alloc_space", "churn", "inuse_space",
                              "leak", "peak_space", "spike", "delay", "reader", "delay_caused",
                              "writer", NULL};
         *part; part++) {
        assert_contains(text, *part);
        text = strstr(text, *part);
    }
    ck_assert_double_eq(number_at(shell_json("sampler report --json"), "samples"), 100);
}
END_TEST

START_TEST(a_value_that_was_not_recorded_is_an_error_with_the_way_out)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main", 10);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    const struct outcome outcome = shell("sampler report --value inuse_space");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err,
                    "a.prof has no value called inuse_space; it has cpu. Record with --heap");
    assert_contains(shell("sampler html --value delay").err, "Record with --locks");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("values");
    TCase *tests = add_case(suite, "values");

    tcase_add_loop_test(tests, each_value_has_its_total_and_its_stacks, 0, COUNT(values));
    tcase_add_test(tests, with_no_value_time_comes_first_and_then_each_kind);
    tcase_add_test(tests, a_value_that_was_not_recorded_is_an_error_with_the_way_out);
    return suite;
}
