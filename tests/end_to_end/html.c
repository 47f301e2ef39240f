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

/* A pprof file of one sample, on line 1 of the file $name, which has fewer than 128 bytes. */
#define WRITE_PROFILE_NAMING                                                                       \
    "printf '\\n\\4\\10\\1\\20\\2\\22\\4\\10\\1\\20\\1\\42\\10\\10\\1\\42\\4\\10\\1\\20\\1"        \
    "\\52\\6\\10\\1\\20\\3\\40\\4\\62\\0\\62\\7samples\\62\\5count\\62\\1f\\62%%b%%s' "            \
    "$(printf '\\\\0%%o' ${#name}) $name >$top/named.pb"

static const struct {
    const char *name, *folder, *options;
    bool is_embedded;
} sources[] = {
    {"$top/work/a.c", "work", "", true},
    {"a.c", "work", "", true},
    {"$top/workshop/a.c", "work", "", false},
    {"../workshop/a.c", "work", "", false},
    {"link.c", "work", "", false},
    {"/proc/self/root$top/workshop/a.c", "work", "", false},
    {"$top/workshop/a.c", "/", "", false},
    {"$top/workshop/a.c", "work", "--source ../workshop", true},
    {"/built/elsewhere/a.c", "empty", "--source ../workshop", true},
    {"../workshop/a.c", "empty", "--source ../empty", false},
};

START_TEST(a_profiles_word_is_good_only_for_files_in_the_chosen_folders)
{
    const struct outcome page =
        shell("top=$PWD name=%s; mkdir work workshop empty; ln -s ../workshop/a.c work/link.c; "
              "echo the_text | tee work/a.c >workshop/a.c; " WRITE_PROFILE_NAMING "; "
              "cd %s; sampler html %s $top/named.pb",
              sources[_i].name, sources[_i].folder, sources[_i].options);

    ck_assert_int_eq(page.status, 0);
    ck_assert_int_eq(strstr(page.out, "the_text") != NULL, sources[_i].is_embedded);
    assert_contains(page.err,
                    sources[_i].is_embedded ? "includes source lines of" : "omits the source");
    assert_contains(page.err, ".c");
    ck_assert_int_eq(count_lines(page.err), 1);
}
END_TEST

START_TEST(debug_data_is_believed_but_not_a_packs_copy_of_it)
{
    shell_output("echo 'int main(void) { for (volatile int the_text = 0; the_text < 1e8;) "
                 "the_text++; }' >a.c; cc -g a.c; sampler record -o a.prof -- ./a.out; "
                 "sampler pack -o a.pack a.prof; mkdir empty");
    const struct outcome page = shell("cd empty; sampler html ../a.prof");

    assert_contains(page.out, "the_text");
    assert_contains(page.err, shell_output("echo includes source lines of $(realpath a.c)"));
    assert_lacks(shell_output("rm a.out; cd empty; SAMPLER_STORE=off sampler html ../a.pack"),
                 "the_text");
    assert_contains(shell_output("sampler html a.pack"), "the_text");
}
END_TEST

START_TEST(the_systems_headers_share_one_line)
{
    shell_output("printf '#include <map>\\n#include <string>\\nint main() { "
                 "std::map<std::string, int> m; for (int i = 0; i < 50000; i++) "
                 "m[std::to_string(i)]++; }' >a.cc; c++ -g a.cc; "
                 "sampler record -o a.prof -- ./a.out");
    const struct outcome page =
        shell("sampler html a.prof >a.html 2>err; grep 'includes source lines' err");

    ck_assert_int_eq(count_lines(page.out), 2);
    assert_contains(page.out, "/a.cc\n");
    assert_contains(page.out, "more library files");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("html");
    TCase *tests = add_case(suite, "output");

    tcase_add_test(tests, the_page_goes_to_stdout_or_to_the_named_file);
    tcase_add_test(tests, a_terminal_gets_the_name_of_a_file_instead);
    tcase_add_loop_test(tests, a_failure_has_its_status_and_cause, 0, COUNT(failures));
    tcase_add_loop_test(tests, a_profiles_word_is_good_only_for_files_in_the_chosen_folders, 0,
                        COUNT(sources));
    tcase_add_test(tests, the_systems_headers_share_one_line);
    tcase_add_test(tests, debug_data_is_believed_but_not_a_packs_copy_of_it);
    return suite;
}
