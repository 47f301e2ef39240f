/* Names, lines and inlined frames, from what other compilers, linkers and packagers make. */
#include "support/instructions.h"

static const char *const builds[] = {
    "gcc -gdwarf-5 -fuse-ld=lld",
    "clang -gdwarf-4 -no-pie -fno-pie",
    "clang -gdwarf-4 -pie -fpie -fuse-ld=lld",
    "clang -gdwarf-5 -no-pie -fno-pie -fuse-ld=lld",
    "clang -gdwarf-5 -pie -fpie",
};

START_TEST(frames_are_those_of_addr2line)
{
    shell_output("%s -O2 " SOURCES "/inlines.c -o program", builds[_i]);
    /* binutils 2.40 cannot read the ranges in clang's DWARF 5, so it gets the same code with 4. */
    shell_output("%s %s -O2 " SOURCES "/inlines.c -o twin", builds[_i],
                 strstr(builds[_i], "clang") ? "-gdwarf-4" : "");
    profile_instructions("-j .text");
    const char *frames = assert_frames_are_those_of("addr2line -e twin", "inlines");

    assert_contains(frames,
                    "hidden_loop (inlines.c:21) > twice (inlines.c:13) > scramble (inlines.h");
    ck_assert_int_gt(count_lines(frames), 40);
}
END_TEST

START_TEST(mini_debug_info_is_read)
{
    shell_output(BUILD " && " SPLIT "strip -g kept && xz kept && "
                       "objcopy --add-section .gnu_debugdata=kept.xz program");
    profile_instructions("-j .text");
    assert_contains(shell_output(FUNCTIONS), "hidden_loop");
}
END_TEST

/* The server is a folder, through a file: URL. */
START_TEST(debuginfod_is_used_only_when_asked_for)
{
    const char *report = "DEBUGINFOD_URLS=file://$PWD DEBUGINFOD_CACHE_PATH=$PWD/cache "
                         "sampler report --json";

    shell_output(BUILD " && " SPLIT "d=buildid/$(tr -d / <<<" BY_ID ") && mkdir -p $d && "
                       "mv kept $d/debuginfo");
    profile_instructions("-j .text");
    ck_assert_double_eq(total_percent(shell_json("%s", report), "scramble"), 0);
    ck_assert_double_gt(total_percent(shell_json("%s --debuginfod", report), "scramble"), 0);
}
END_TEST

START_TEST(cxx_names_are_whole_in_json_and_short_in_text)
{
    shell_output("clang++ -O2 -g " SOURCES "/shapes.cc -o program");
    profile_instructions("-j .text");
    const json_t *report = shell_json("sampler report --json");
    const char *text = shell_output("sampler report --flat");

    ck_assert_double_gt(self_percent(report, "geometry::Box<int>::area(int) const"), 0);
    assert_contains(text, " geometry::Box::area ");
    assert_contains(text, " geometry::Box::operator< ");
    assert_contains(text, " touch ");
    assert_contains(shell_output("sampler export --format folded"),
                    ";(anonymous namespace)::touch");
    assert_contains(shell_output("sampler report --callers touch"), "::operator()");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("names of other toolchains");
    TCase *tests = add_case(suite, "binaries");

    tcase_add_loop_test(tests, frames_are_those_of_addr2line, 0, COUNT(builds));
    tcase_add_test(tests, mini_debug_info_is_read);
    tcase_add_test(tests, debuginfod_is_used_only_when_asked_for);
    tcase_add_test(tests, cxx_names_are_whole_in_json_and_short_in_text);
    return suite;
}
