/* A profile of each format version that was ever released opens whole. The files never change. */
#include "support/shell.h"

#define VERSION_1 "$ROOT/tests/golden/version-1.prof"

START_TEST(version_1_opens_whole)
{
    const json_t *report = shell_json("sampler report --json " VERSION_1);
    const json_t *processes = json_object_get(report, "processes");

    ck_assert_str_eq(shell_output("sampler export --format folded " VERSION_1 " | LC_ALL=C sort"),
                     "Server.main;Server.work 40\n"
                     "Server.main;Server.work;[kernel] 30\n"
                     "Server.main;[frames left out];[libgone.so] 20\n"
                     "[stack cut];Server.work 10\n"
                     "compiled 50\n");
    ck_assert_double_eq(number_at(report, "samples"), 150);
    ck_assert_double_eq(number_at(report, "lost_samples"), 3);
    ck_assert_double_eq(number_at(report, "complete_stacks"), 140);
    ck_assert_double_eq(number_at(report, "start_time"), 1700000000);
    ck_assert_str_eq(text_at(json_array_get(processes, 0), "command"), "server --port 80");
    ck_assert_str_eq(text_at(json_array_get(processes, 0), "ended"), "exit 3");
    assert_contains(text_at(json_array_get(processes, 1), "ended"), "SIGTERM");
    ck_assert_double_eq(
        number_at(shell_json("sampler report --json --label route=/a " VERSION_1), "samples"), 40);
    assert_contains(shell_output("sampler report --by line " VERSION_1), "Server.java:12");
    assert_contains(shell("sampler report " VERSION_1).err, "a note from the library");
}

START_TEST(events_of_version_1_open_whole)
{
    ck_assert_str_eq(shell_output("for value in cpu alloc_space inuse_space peak_space delay "
                                  "delay_caused; do sampler export --format folded --value $value "
                                  "$ROOT/tests/golden/version-1-events.prof; done | xargs"),
                     "main;compute 100 main;churn;xmalloc 8388608 main;leak 1048576 main;spike "
                     "3145728 main;leak 1048576 main;leak 1048576 main;spike 3145728 main;reader "
                     "50000 main;writer 50000\n");
}
END_TEST

#define PACK_1 "$ROOT/tests/golden/version-1.pack"

START_TEST(pack_of_version_1_opens_whole)
{
    const char *lines = shell_output("sampler report --by line " PACK_1);

    ck_assert_str_eq(
        shell_output("sampler export --format folded " PACK_1),
        "_start;__libc_start_main;__libc_start_call_main;main;entry;old_name;inlined_loop 96.986\n"
        "main;from_folded 7\n");
    assert_contains(lines, "spin.c:16");
    assert_contains(lines, "spin.c:17");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("golden");
    TCase *tests = add_case(suite, "golden");

    tcase_add_test(tests, version_1_opens_whole);
    tcase_add_test(tests, pack_of_version_1_opens_whole);
    tcase_add_test(tests, events_of_version_1_open_whole);
    return suite;
}
