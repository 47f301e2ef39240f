/* Two functions never look the same in one view. */
#include "support/shell.h"

static const char *const shown[] = {"draw(int)",  "draw(double)", "fill<char>",
                                    "fill<long>", "work (a.cc)",  "work (b.cc)"};

START_TEST(each_view_of_each_format_tells_collisions_apart)
{
    static const char *const files[] = {"run.prof", "run.pack", "run.pb.gz"};
    static const char *const views[] = {"report", "report --flat", "report --callers work",
                                        "html -o - | sed 's/\\\\u003c/</g; s/\\\\u003e/>/g'"};

    shell_output(
        "cp $ROOT/tests/programs/names/collisions.cc a.cc && cp a.cc b.cc && "
        "g++ -g -O1 -DSECOND -c b.cc && g++ -g -O1 a.cc b.o -o collisions && "
        "sampler record -o run.prof -- ./collisions && sampler pack -o run.pack run.prof && "
        "sampler export --format pprof -o run.pb.gz run.prof");
    for (int file = 0; file < COUNT(files); file++) {
        for (int view = 0; view < COUNT(views); view++) {
            const int command = (int)strcspn(views[view], " ");
            const char *text = shell_output("sampler %.*s %s%s", command, views[view], files[file],
                                            views[view] + command);
            for (int i = 0; i < COUNT(shown); i++)
                assert_contains(text, shown[i]);
        }
        const json_t *report =
            shell_json("sampler report --json --focus 'work (b.cc)' %s", files[file]);
        ck_assert_double_eq(total_percent(report, "draw(double)"), 100);
    }
}
END_TEST

START_TEST(names_that_lose_their_middles_still_differ)
{
    const char *rows =
        shell_output("for part in a b c; do printf '%%060d%%s%%060d 1\\n' 0 $part 0; done | "
                     "COLUMNS=60 sampler report --flat - | grep 0000 | sort -u");

    ck_assert_int_eq(count_lines(rows), 3);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("collisions");
    TCase *tests = add_case(suite, "views");

    tcase_add_test(tests, each_view_of_each_format_tells_collisions_apart);
    tcase_add_test(tests, names_that_lose_their_middles_still_differ);
    return suite;
}
