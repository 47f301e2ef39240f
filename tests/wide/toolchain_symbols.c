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

static const char *const linkers[] = {"bfd", "gold", "lld", "mold"};

START_TEST(lines_of_discarded_functions_get_no_time)
{
    shell_output(
        "clang -O2 -g -pie -fpie -ffunction-sections -Wl,--gc-sections -fuse-ld=%s " SOURCES
        "/discarded.c -o program",
        linkers[_i]);
    profile_instructions("-j .text");
    const char *frames = shell_output(FRAMES);

    assert_contains(frames, "main (kept.c:");
    assert_lacks(frames, "dropped.c");
}
END_TEST

static const char *const twins[] = {
    "g++ -fno-ipa-icf -DLINKAGE=", "g++ -fno-ipa-icf -DLINKAGE=static", "clang++ -DLINKAGE="};

START_TEST(merged_functions_have_the_names_and_lines_of_one)
{
    shell_output("%s -O2 -g -ffunction-sections -fuse-ld=%s -Wl,--icf=all " SOURCES
                 "/twins.cc -o program",
                 twins[_i % COUNT(twins)], linkers[1 + _i / COUNT(twins)]);
    profile_instructions("-j .text");
    const char *animals = shell_output(FRAMES " | grep -Eo 'ant|zebra' | uniq");

    assert_contains(shell_output(FRAMES), " > help_");
    ck_assert_msg(count_lines(animals) == 1, "%.2000s",
                  shell_output(FRAMES " | grep -E 'ant|zebra' | uniq"));
}
END_TEST

#define ARM "aarch64-linux-gnu-gcc -B. "

/* ARM finds the other linkers in the test's folder. */
static const char *const plt_layouts[] = {
    "gcc -fuse-ld=gold",
    "gcc -fuse-ld=lld",
    "gcc -fuse-ld=lld -fcf-protection -Wl,-z,force-ibt",
    "gcc -fuse-ld=lld -Wl,-z,retpolineplt,-z,now",
    "gcc -fuse-ld=mold",
    "gcc -fuse-ld=mold -Wl,-z,now",
    "gcc -no-pie -Wl,--hash-style=sysv",
    ARM,
    ARM "-no-pie -Wl,-z,force-bti",
    ARM "-Wl,-z,pac-plt",
    ARM "-no-pie -Wl,-z,force-bti,-z,pac-plt",
    ARM "-fuse-ld=lld",
    ARM "-fuse-ld=lld -Wl,-z,force-bti,-z,pac-plt",
    ARM "-fuse-ld=mold",
};

/* The truth is what the program calls. Every instruction from there to the jump has the name. */
START_TEST(plt_stubs_have_names)
{
    shell_output("ln -s $(command -v ld.lld ld.mold) . && %s -O0 " SOURCES
                 "/imports.c -o twin && llvm-objcopy --strip-%s twin program",
                 plt_layouts[_i / 2], _i % 2 ? "sections" : "all");
    profile_listing("for a in $(llvm-objdump --disassemble-symbols=main twin | "
                    "sed -En 's/.*\\t(callq|bl)\\t(0x[0-9a-f]*) .*/\\2/p'); do "
                    "llvm-objdump -d --start-address=$((a)) --stop-address=$((a + 24)) twin | "
                    "awk '!ended; /\\t(jmp|jmpq|br)\\t/ { ended = 1 }'; done");

    ck_assert_str_eq(shell_output(FRAMES " | uniq"), "getenv@plt\nputs@plt\nabort@plt\n");
}
END_TEST

static const char *const compilers[] = {"gcc", "aarch64-linux-gnu-gcc"};

START_TEST(file_with_no_section_headers_has_its_exported_names)
{
    shell_output("%s -O2 -rdynamic -Wl,--hash-style=%s " SOURCES "/inlines.c -o twin && "
                 "llvm-objcopy --strip-sections twin program",
                 compilers[_i / 2], _i % 2 ? "gnu" : "sysv");
    profile_listing("llvm-objdump "
                    "--disassemble-symbols=_start,main,hidden_loop,__work,work,exported_work twin");

    ck_assert_str_eq(shell_output(FUNCTIONS " | grep -Evx '[0-9]+' | sed 's/0x.*//'"),
                     "_start\nexported_work\nmain\nprogram+\n");
}
END_TEST

START_TEST(aarch64_has_lines_and_inlined_frames)
{
    shell_output("aarch64-linux-gnu-" BUILD);
    profile_listing("llvm-objdump -d -j .text program");

    assert_contains(assert_frames_are_those_of("aarch64-linux-gnu-addr2line -e program", "inlines"),
                    "hidden_loop (inlines.c:21) > twice (inlines.c:13) > scramble (inlines.h");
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
    Suite *suite = suite_create("toolchain symbols");
    TCase *tests = add_case(suite, "binaries");

    tcase_add_loop_test(tests, frames_are_those_of_addr2line, 0, COUNT(builds));
    tcase_add_loop_test(tests, lines_of_discarded_functions_get_no_time, 0, COUNT(linkers));
    tcase_add_loop_test(tests, merged_functions_have_the_names_and_lines_of_one, 0,
                        COUNT(twins) * (COUNT(linkers) - 1));
    tcase_add_loop_test(tests, plt_stubs_have_names, 0, 2 * COUNT(plt_layouts));
    tcase_add_loop_test(tests, file_with_no_section_headers_has_its_exported_names, 0,
                        2 * COUNT(compilers));
    tcase_add_test(tests, aarch64_has_lines_and_inlined_frames);
    tcase_add_test(tests, mini_debug_info_is_read);
    tcase_add_test(tests, debuginfod_is_used_only_when_asked_for);
    tcase_add_test(tests, cxx_names_are_whole_in_json_and_short_in_text);
    return suite;
}
