/* The handler's own small tools: text, the intern table and label sets. */
#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "signal/base/intern.h"
#include "signal/base/text.h"
#include "signal/record/labels.h"
#include "support/suite.h"

START_TEST(times_are_written_as_gmtime_would)
{
    uint64_t seed = 1;

    for (int trial = 0; trial < 2000; trial++) {
        const time_t time = (time_t)random_below(&seed, UINT64_C(5000000000));
        char expected[32], buffer[32];
        struct sink text = TEXT_IN(buffer);
        strftime(expected, sizeof expected, "%Y%m%dT%H%M%SZ", gmtime(&time));
        text_add_time(&text, (uint64_t)time);
        ck_assert_str_eq(text_finish(&text), expected);
    }
}

START_TEST(text_that_does_not_fit_is_cut_and_terminated)
{
    char buffer[4];
    struct sink text = TEXT_IN(buffer);

    text_add(&text, "abcd");
    ck_assert_str_eq(text_finish(&text), "abc");
    ck_assert(text.failed);
}

START_TEST(a_shell_word_is_quoted_when_it_must_be)
{
    char buffer[32];
    struct sink text = TEXT_IN(buffer);

    text_add_shell_word(&text, "a.prof");
    text_add_shell_word(&text, "it's $x");
    ck_assert_str_eq(text_finish(&text), "a.prof'it'\\''s $x'");
}

START_TEST(a_full_intern_table_refuses_and_keeps_what_it_has)
{
    static struct intern_table table;

    for (uint64_t key = 1; key <= INTERN_MAX_ENTRIES + 5; key++) {
        const uint64_t value = key * key;
        ck_assert_uint_eq(intern_add(&table, (struct bytes){&key, 8}, (struct bytes){&value, 8}),
                          key <= INTERN_MAX_ENTRIES ? key : 0);
    }
    const uint32_t id = intern_find(&table, (struct bytes){&(uint64_t){300}, 8});
    ck_assert_uint_eq(*(const uint64_t *)intern_value(&table, id), 90000);
    ck_assert_uint_eq(intern_find(&table, bytes_of_text("absent")), 0);
}

START_TEST(the_same_labels_in_any_order_are_one_set)
{
    uint32_t first = 0, second = 0;

    ck_assert(!labels_change(&first, "a", "1") && !labels_change(&first, "b", "2"));
    ck_assert(!labels_change(&second, "b", "old") && !labels_change(&second, "a", "1") &&
              !labels_change(&second, "b", "2"));
    ck_assert_uint_eq(first, second);
    ck_assert_uint_eq(labels_describe(first).pairs.size, 8);
    ck_assert_mem_eq(labels_describe(first).pairs.data, "a\0001\0b\0002", 8);
    ck_assert(!labels_change(&first, "a", "") && !labels_change(&first, "b", ""));
    ck_assert_uint_eq(first, 0);
}

START_TEST(labels_that_are_too_long_are_refused)
{
    char value[LABELS_MAX_BYTES];
    uint32_t set = 0;

    snprintf(value, sizeof value, "%*d", LABELS_MAX_BYTES - 1, 0);
    ck_assert_int_eq(labels_change(&set, "key", value), E2BIG);
    ck_assert_uint_eq(set, 0);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("handler utilities");
    TCase *tests = add_case(suite, "signal_tables");

    tcase_add_test(tests, times_are_written_as_gmtime_would);
    tcase_add_test(tests, text_that_does_not_fit_is_cut_and_terminated);
    tcase_add_test(tests, a_shell_word_is_quoted_when_it_must_be);
    tcase_add_test(tests, a_full_intern_table_refuses_and_keeps_what_it_has);
    tcase_add_test(tests, the_same_labels_in_any_order_are_one_set);
    tcase_add_test(tests, labels_that_are_too_long_are_refused);
    return suite;
}
