/* A page, a pack or an export destroys nothing, and shows a profile to nobody new. */
#include "support/profiled.h"

static const char *const writers[] = {"html", "pack", "export --format folded",
                                      "diff --html a.prof"};

static void record(void)
{
    shell_output("sampler record -o a.prof -- $STAGE/demo/split --slice 5 --seconds 0.05");
}

START_TEST(no_command_writes_over_its_input)
{
    static const char *const targets[] = {"-o a.prof a.prof",
                                          "-o link a.prof",
                                          "-o twin a.prof",
                                          "-o a.prof .",
                                          "-o a.prof - <a.prof",
                                          "a.prof >>a.prof",
                                          "-o /dev/stdout a.prof >>a.prof",
                                          "-o program a.prof"};

    shell_output("cp $STAGE/demo/split program; sampler record -o a.prof -- ./program --slice 5 "
                 "--seconds 0.05; chmod go-w .; ln -s a.prof link; ln a.prof twin");
    const char *before = shell_output("cksum *");
    for (int i = 0; i < COUNT(targets); i++) {
        const struct outcome run = shell("sampler %s %s", writers[_i], targets[i]);
        assert_contains(run.err, "is an input of this command");
        ck_assert_int_eq(run.status, 1);
    }
    ck_assert_str_eq(shell_output("cksum *"), before);
}

START_TEST(record_leaves_its_commands_files_alone)
{
    static const char *const commands[] = {"sh job", "./job", "job", "sh <job"};

    shell_output("echo true >job; chmod +x job");
    for (int i = 0; i < COUNT(commands); i++)
        assert_contains(shell("PATH=$PATH:$PWD sampler record -o job -- %s", commands[i]).err,
                        "is an input");
    ck_assert_str_eq(shell_output("cat *"), "true\n");
}

START_TEST(output_is_no_more_readable_than_the_profile)
{
    static const char *const modes[][2] = {{"600", "600\n"}, {"640", "640\n"}, {"666", "644\n"}};

    record();
    for (int i = 0; i < COUNT(modes); i++) {
        shell_output("umask 022; chmod %s a.prof; rm -f out.*; echo >out.old; "
                     "write() { sampler %s a.prof \"$@\"; }; "
                     "write -o out.new && write -o out.old && write >out.redirected",
                     modes[i][0], writers[_i]);
        ck_assert_str_eq(shell_output("stat -c %%a out.* | uniq"), modes[i][1]);
    }
}

START_TEST(a_default_name_replaces_no_file)
{
    record();
    shell_output("echo mine | tee a.html >a.pack; for command in html html pack; do "
                 "script -qec \"sampler $command a.prof\" /dev/null; done");
    ck_assert_str_eq(shell_output("cat a.html a.pack; LC_ALL=C ls"),
                     "mine\nmine\na-2.html\na-2.pack\na-3.html\na.html\na.pack\na.prof\n");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("written files");
    TCase *tests = add_profiling_case(suite, "written files");

    tcase_add_loop_test(tests, no_command_writes_over_its_input, 0, COUNT(writers));
    tcase_add_loop_test(tests, output_is_no_more_readable_than_the_profile, 0, COUNT(writers));
    tcase_add_test(tests, a_default_name_replaces_no_file);
    tcase_add_test(tests, record_leaves_its_commands_files_alone);
    return suite;
}
