/* Names, lines and inlined frames, with gcc and binutils. tests/wide has the other toolchains. */
#include <stdlib.h>

#include "support/instructions.h"
#include "support/synthetic.h"

static const char *const builds[] = {
    "gcc -gdwarf-4 -no-pie -fno-pie",
    "gcc -gdwarf-4 -pie -fpie -gz",
    "gcc -gdwarf-5 -no-pie -fno-pie",
    "gcc -gdwarf-5 -pie -fpie -ffunction-sections -Wl,--gc-sections",
};

START_TEST(frames_are_those_of_addr2line)
{
    shell_output("%s -O2 " SOURCES "/inlines.c -o program", builds[_i]);
    profile_instructions("-j .text");
    const char *frames = assert_frames_are_those_of("addr2line -e program", "inlines");

    assert_contains(frames,
                    "hidden_loop (inlines.c:21) > twice (inlines.c:13) > scramble (inlines.h");
    ck_assert_int_gt(count_lines(frames), 40);
}
END_TEST

START_TEST(clones_and_aliases_count_with_their_function)
{
    assert_contains(shell_output(BUILD " -g0 && nm program"), "checked.constprop.0.cold");
    profile_instructions("-j .text");
    const char *names = shell_output(FUNCTIONS " | grep -E 'checked|work'");

    ck_assert_str_eq(names, "checked\nexported_work\n");
}
END_TEST

static const char *const plt_layouts[] = {"", "-fcf-protection -Wl,-z,ibtplt"};

START_TEST(plt_stubs_have_names)
{
    shell_output(BUILD " %s && strip program", plt_layouts[_i]);
    profile_instructions("-j .plt -j .plt.sec");
    ck_assert_str_eq(shell_output(FUNCTIONS " | grep @ | grep -v finalize"),
                     "abort@plt\nputs@plt\nstrlen@plt\n");
}
END_TEST

START_TEST(stripped_code_has_a_row_a_function_and_no_neighbours_name)
{
    shell_output(BUILD " -Wl,--export-dynamic-symbol=exported_work");
    const char *expected =
        shell_output("nm program | sed -n 's/^0*\\(.*\\) t hidden_loop/program+0x\\1/p'");
    profile_instructions("--disassemble=hidden_loop");
    profile_instructions("--disassemble=__work");
    shell_output("strip program");

    assert_contains(shell_output(FUNCTIONS), "exported_work");
    ck_assert_str_eq(shell_output(FUNCTIONS " | grep -Ev '^([0-9]+|exported_work)$'"), expected);
    assert_contains(shell("sampler report").err, "functions with no symbol, such as program+0x");
}
END_TEST

static const struct {
    const char *flags, *steps, *options;
} debug_homes[] = {
    {"", SPLIT "objcopy --add-gnu-debuglink=kept program", ""},
    {"", SPLIT "objcopy --add-gnu-debuglink=kept program && mkdir .debug && mv kept .debug", ""},
    {"-Wl,--build-id=none", SPLIT "objcopy --add-gnu-debuglink=kept program", ""},
    {"", SPLIT "f=d/.build-id/" BY_ID ".debug && mkdir -p ${f%/*} && mv kept $f", "--symbols d"},
    {"-gsplit-dwarf", "true", ""},
};

START_TEST(separate_debug_files_are_found)
{
    shell_output(BUILD " %s && %s", debug_homes[_i].flags, debug_homes[_i].steps);
    profile_instructions("-j .text");
    const json_t *report = shell_json("sampler report --json %s", debug_homes[_i].options);

    ck_assert_double_gt(total_percent(report, "scramble"), 0);
}
END_TEST

START_TEST(debug_file_of_another_build_is_not_used)
{
    shell_output(BUILD " -Wl,--build-id=%s && " SPLIT "objcopy --add-gnu-debuglink=kept program && "
                       "gcc -O1 -g " SOURCES "/inlines.c -o kept",
                 _i ? "none" : "sha1");
    profile_instructions("-j .text");
    assert_lacks(shell_output(FUNCTIONS), "hidden_loop");
}
END_TEST

static const struct {
    const char *flags, *change, *warning;
} changes[] = {
    {"", "true", "program is missing"},
    {"", BUILD " -O1", "was rebuilt after this profile was taken (build id differs)"},
    {"-Wl,--build-id=none", BUILD " -O0 -Wl,--build-id=none", "(size or date differs)"},
    {"", "mkfifo program", "cannot be read"},
};

START_TEST(changed_binary_gets_a_warning_and_no_names)
{
    shell_output(BUILD " %s", changes[_i].flags);
    profile_instructions("-j .text");
    shell_output("mkdir old && mv program old/renamed && %s", changes[_i].change);

    const struct outcome without = shell("sampler report --flat");
    assert_contains(without.err, changes[_i].warning);
    assert_lacks(without.out, "main");
    ck_assert_int_eq(without.status, 0);

    const struct outcome with = shell("sampler report --flat --symbols old");
    assert_contains(with.out, "scramble");
    ck_assert_str_eq(with.err, "");
}
END_TEST

START_TEST(missing_binaries_share_a_warning_that_names_the_most_sampled)
{
    struct synthetic *image = synthetic_open("a.prof", 100);
    const char *const paths[] = {"/missing/a", "/missing/most", "/missing/z"};

    for (uint32_t id = 1; id <= COUNT(paths); id++) {
        const struct module_record module = {id, .path = bytes_of_text(paths[id - 1])};
        synthetic_add(image, (struct record){RECORD_MODULE, .module = module});
        synthetic_frames(image, (uint64_t[]){frame_at(id, 16), frame_at(2, 32)}, 2, 1);
    }
    synthetic_close(image);
    const char *warnings = shell("sampler report").err;

    assert_contains(warnings, "/missing/most is missing");
    assert_contains(warnings, "In all, 3 binaries are missing or have changed");
    ck_assert_int_eq(count_lines(warnings), 1);
}
END_TEST

START_TEST(cxx_names_are_whole_in_json_and_short_in_text)
{
    shell_output("g++ -O2 -g " SOURCES "/shapes.cc -o program");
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

START_TEST(annotate_shows_source_with_inlined_functions)
{
    shell_output("cp " SOURCES "/inlines.[ch] . && touch -d 2020-01-01 inlines.? && "
                 "gcc -O2 -g inlines.c -o program");
    profile_instructions("--disassemble=hidden_loop");
    const double inlined = total_percent(shell_json("sampler report --json"), "twice");
    const struct outcome listing = shell("sampler annotate hidden_loop");

    assert_contains(listing.out, "static __attribute__((noinline)) unsigned hidden_loop(");
    assert_contains(listing.out, "scramble (inlined)");
    ck_assert_str_eq(listing.err, "");
    ck_assert_double_eq_tol(
        strtod(shell_output("sampler annotate hidden_loop | awk '/sum \\+= twice/ && /%%/ "
                            "{ print $1 - $3; exit }'"),
               NULL),
        inlined, 0.11);

    shell_output("mkdir moved && mv inlines.? moved && touch moved/inlines.h");
    assert_contains(shell("sampler annotate scramble").err, "point --source at");
    const struct outcome moved = shell("sampler annotate scramble --source moved");
    assert_contains(moved.out, "value ^= value >> 13;");
    assert_contains(moved.err, "has changed since the profile was taken");

    const struct outcome bare = shell("strip -g program && sampler annotate hidden_loop");
    assert_contains(bare.err, "build it with -g");
    ck_assert_int_eq(bare.status, 1);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("symbols");
    TCase *tests = add_case(suite, "binaries");

    tcase_add_loop_test(tests, frames_are_those_of_addr2line, 0, COUNT(builds));
    tcase_add_test(tests, clones_and_aliases_count_with_their_function);
    tcase_add_loop_test(tests, plt_stubs_have_names, 0, COUNT(plt_layouts));
    tcase_add_test(tests, stripped_code_has_a_row_a_function_and_no_neighbours_name);
    tcase_add_loop_test(tests, separate_debug_files_are_found, 0, COUNT(debug_homes));
    add_test_both_ways(tests, debug_file_of_another_build_is_not_used);
    tcase_add_loop_test(tests, changed_binary_gets_a_warning_and_no_names, 0, COUNT(changes));
    tcase_add_test(tests, missing_binaries_share_a_warning_that_names_the_most_sampled);
    tcase_add_test(tests, cxx_names_are_whole_in_json_and_short_in_text);
    tcase_add_test(tests, annotate_shows_source_with_inlined_functions);
    return suite;
}
