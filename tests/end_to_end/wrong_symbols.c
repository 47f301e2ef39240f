/* Binaries whose symbols or debug information invite a wrong name. */
#include "support/instructions.h"

static const char *const linkers[] = {"bfd -gdwarf-5", "bfd -gdwarf-4", "bfd -gsplit-dwarf"};

START_TEST(lines_of_discarded_functions_get_no_time)
{
    shell_output("gcc -O2 -g -pie -fpie -ffunction-sections -Wl,--gc-sections -fuse-ld=%s " SOURCES
                 "/discarded.c -o program",
                 linkers[_i]);
    profile_instructions("-j .text");
    const char *frames = shell_output(FRAMES);

    assert_contains(frames, "main (kept.c:4)");
    assert_lacks(frames, "dropped.c");
}
END_TEST

START_TEST(inlined_lambdas_and_overloads_are_rows_of_their_own)
{
    shell_output("g++ -O2 -g " SOURCES "/namesakes.cc -o program");
    profile_instructions("--disassemble=main");

    ck_assert_str_eq(
        shell_output(FRAMES " | sed -n 's/.* > \\(.*\\) (.*/\\1/p' | LC_ALL=C sort -u"),
        "main::{lambda:18:19}::operator()\nmain::{lambda:19:20}::operator()\n"
        "store(char const*)\nstore(int)\n");
}
END_TEST

START_TEST(symbol_with_no_size_names_only_its_own_code)
{
    shell_output("gcc -shared -nostdlib " SOURCES "/sizeless.s -o program");
    profile_instructions("-j .text");

    ck_assert_str_eq(shell_output(FRAMES), "bare\nlocal_helper\nlocal_helper\ndescribed\n"
                                           "described\n[program]\n");
}
END_TEST

START_TEST(symbol_with_no_size_ends_with_its_section)
{
    shell_output(BUILD);
    profile_listing("nm program | sed -n 's/ . sink$/: /p'");

    ck_assert_str_eq(shell_output(FRAMES), "[program]\n");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("wrong symbols");
    TCase *tests = add_case(suite, "binaries");

    tcase_add_loop_test(tests, lines_of_discarded_functions_get_no_time, 0, COUNT(linkers));
    tcase_add_test(tests, inlined_lambdas_and_overloads_are_rows_of_their_own);
    tcase_add_test(tests, symbol_with_no_size_names_only_its_own_code);
    tcase_add_test(tests, symbol_with_no_size_ends_with_its_section);
    return suite;
}
