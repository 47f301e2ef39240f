/* What a tree keeps when it has to fit a screen. */
#include <stdio.h>

#include "support/shell.h"

#define ON_A_TERMINAL(rows, command)                                                               \
    "NO_COLOR=1 script -qec 'stty rows " #rows " cols 80; " command "' /dev/null"

#define WAY_IN "main;a;b;c;d;e;f;g;h;i;j;k;l;m;n;o;p;q;r;s;t;u;v;w;x;y;z;dispatch"

/* Two deep paths: one ends in the kernel, and one comes back from a library in forty ways. */
static void write_server(void)
{
    FILE *file = fopen("a.folded", "w");

    ck_assert_ptr_nonnull(file);
    fputs(WAY_IN ";serve;route;reply;save;flush_log;std::endl;std::flush;std::sync;std::write;"
                 "[kernel];[page fault] 600\n",
          file);
    for (int way = 0; way < 40; way++)
        fprintf(file, WAY_IN ";rank;std::sort;std::loop_%d;std::insert;by_score;memcmp 10\n", way);
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(last_own_frames_and_their_call_stay)
{
    write_server();
    const char *const screens[] = {shell_output("sampler report a.folded"),
                                   shell_output(ON_A_TERMINAL(24, "sampler report a.folded"))};

    for (int i = 0; i < COUNT(screens); i++) {
        assert_contains(screens[i], "(2 more) › save");
        assert_contains(screens[i], "└─ flush_log");
        assert_contains(screens[i], "└─ std::endl");
        assert_contains(screens[i], "(2 more) › std::write › [page fault]");
    }
    ck_assert_int_lt(count_lines(screens[1]), 24);
}
END_TEST

START_TEST(ways_back_from_a_library_are_joined)
{
    write_server();
    assert_contains(shell_output("sampler report a.folded | grep '… › by_score'"), " 40.0% ");
    ck_assert_int_eq(count_lines(shell_output("sampler report a.folded --tree | grep by_score")),
                     40);
}
END_TEST

START_TEST(callers_fit_a_screen_and_keep_the_nearest)
{
    FILE *file = fopen("a.folded", "w");

    ck_assert_ptr_nonnull(file);
    for (int i = 0; i < 200; i++)
        fprintf(file, WAY_IN ";job_%d;user_%d;std::grow;operator new;malloc %d\n", i, i,
                i < 3 ? 300 : 1);
    fputs("main;idle 100000\n", file);
    ck_assert_int_eq(fclose(file), 0);

    const char *screen =
        shell_output(ON_A_TERMINAL(24, "sampler report a.folded --callers malloc"));
    ck_assert_int_lt(count_lines(screen), 24);
    assert_contains(screen, "└─ operator new");
    assert_contains(screen, "… ‹ user_2");
    assert_contains(screen, "└─ job_2");
    assert_lacks(screen, "dispatch");
    assert_contains(shell_output("sampler report a.folded --callers malloc --min 0"), "job_199");
}
END_TEST

START_TEST(too_few_samples_are_said_to_be)
{
    shell_output("printf 'main;common 99\\nmain;rare 1\\n' > a.folded");
    assert_lacks(shell_output("sampler report a.folded"), "Too few");
    assert_contains(shell_output("sampler report a.folded --focus common"),
                    "Too few samples for a tree to mean much: 99.");
    assert_contains(shell_output("sampler report a.folded --callers rare"), "much: 1.");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("pruning");
    TCase *tests = add_case(suite, "pruning");

    tcase_add_test(tests, last_own_frames_and_their_call_stay);
    tcase_add_test(tests, ways_back_from_a_library_are_joined);
    tcase_add_test(tests, callers_fit_a_screen_and_keep_the_nearest);
    tcase_add_test(tests, too_few_samples_are_said_to_be);
    return suite;
}
