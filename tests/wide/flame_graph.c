/* `export --format svg`, as an XML parser reads it. */
#include "support/shell.h"

static double box_number(const char *function, const char *attribute)
{
    return strtod(
        shell_output("xmllint --xpath 'string(//*[starts-with(*[1], \"%s (\")]/*[2]/@%s)' a.svg",
                     function, attribute),
        NULL);
}

START_TEST(a_box_is_as_wide_as_its_share_and_stands_on_its_caller)
{
    shell_output("printf 'main;parse;malloc 60\\nmain;parse 10\\nmain;free 30\\n' | sampler export "
                 "-o a.svg -");
    const double whole = box_number("main", "width");

    ck_assert_double_gt(whole, 1000);
    ck_assert_double_eq_tol(box_number("malloc", "width"), 0.6 * whole, 0.01);
    ck_assert_double_eq_tol(box_number("free", "x") - box_number("parse", "x"), 0.7 * whole, 0.01);
    ck_assert_double_eq(box_number("free", "y"), box_number("parse", "y"));
    ck_assert_double_lt(box_number("malloc", "y"), box_number("parse", "y"));
}
END_TEST

START_TEST(a_name_stays_text_in_the_flame_graph)
{
    shell_output("printf '<script>a&b]]>\\033\\377\\357\\277\\277 1\\n' >'<&.folded' && "
                 "sampler export -o a.svg '<&.folded'");
    assert_contains(shell_output("xmllint --xpath 'string(/)' a.svg"), "<script>a&b]]>???");
    assert_lacks(shell_output("cat a.svg"), "<script");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("flame_graph");
    TCase *tests = add_case(suite, "flame_graph");

    tcase_add_test(tests, a_box_is_as_wide_as_its_share_and_stands_on_its_caller);
    tcase_add_test(tests, a_name_stays_text_in_the_flame_graph);
    return suite;
}
