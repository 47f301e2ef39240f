/* Debug information that is split, packaged, shared or compressed, and what is said when it is
 * there and cannot be read. */
#include "support/instructions.h"

#define UNITS "-O2 -g " SOURCES "/inlines.c " SOURCES "/two_units.c"
#define OBJECTS(compiler)                                                                          \
    compiler " -gsplit-dwarf -c " UNITS " && gcc inlines.o two_units.o -o program"
#define PACKAGE(tool) tool " -e program -o program.dwp && rm *.dwo"
#define DWZ(options) "cp program other && dwz -m shared " options " program other"
#define AWAY(files) "mkdir -p far/away && mv " files " far/away"
#define TO_SERVER(file)                                                                            \
    "d=buildid/$(readelf -n " file " | sed -n 's/.*Build ID: //p') && mkdir -p $d && mv " file     \
    " $d/debuginfo"
#define FROM_SERVER "DEBUGINFOD_URLS=file://$PWD DEBUGINFOD_CACHE_PATH=$PWD/cache"

/* Each `build` gives the same code as its `compiler` alone does. */
static const struct {
    const char *compiler, *build, *options;
} layouts[] = {
    {"gcc", OBJECTS("gcc -gdwarf-4"), ""},
    {"gcc", OBJECTS("gcc -gdwarf-5 -gz -fdebug-types-section"), ""},
    {"clang", OBJECTS("clang -gdwarf-4 -fsplit-dwarf-inlining"), ""},
    {"clang", OBJECTS("clang -gdwarf-5") " && " AWAY("*.dwo"), "--symbols far"},
    {"gcc", OBJECTS("gcc -gdwarf-4") " && " PACKAGE("dwp"), ""},
    {"gcc", OBJECTS("gcc -gdwarf-4") " && " PACKAGE("llvm-dwp"), ""},
    {"clang", OBJECTS("clang -gdwarf-4") " && " PACKAGE("llvm-dwp"), ""},
    {"clang", OBJECTS("clang -gdwarf-5") " && " PACKAGE("llvm-dwp") " && " AWAY("*.dwp"),
     "--symbols far"},
    {"gcc", "gcc -gz=zlib-gnu " UNITS " -o program", ""},
    {"gcc", "gcc " UNITS " -o program && objcopy --compress-debug-sections=zstd program", ""},
    {"gcc",
     OBJECTS(
         "gcc") " && for f in program *.dwo; do objcopy --compress-debug-sections=zstd $f; done",
     ""},
    {"gcc", "gcc " UNITS " -o program && " DWZ("-r"), ""},
    {"gcc", "gcc " UNITS " -o program && " DWZ("-5 -r"), ""},
    {"gcc", "gcc " UNITS " -o program && " DWZ("-5 -M /none") " && " AWAY("shared"),
     "--symbols far"},
    {"gcc",
     "gcc " UNITS " -o program && " DWZ(
         "-M /none") " && objcopy --compress-debug-sections=zstd shared && " AWAY("shared"),
     "--symbols far"},
    {"gcc",
     "gcc " UNITS
     " -o program && " DWZ("-M /none") " && " SPLIT TO_SERVER("shared") " && " TO_SERVER("kept"),
     "--debuginfod"},
};

/* The second reading has nothing but the build-id cache. */
START_TEST(frames_are_those_of_a_plain_build)
{
    shell_output("%s " UNITS " -o program", layouts[_i].compiler);
    profile_instructions("-j .text");
    const char *plain = shell_output("sampler samples --lines");
    assert_contains(plain, "other_unit (two_units.c:6) > scramble");

    shell_output("rm a.prof && %s", layouts[_i].build);
    profile_instructions("-j .text");
    const struct outcome ours =
        shell("mkdir -p in && " FROM_SERVER " SAMPLER_STORE=$PWD/in sampler samples --lines %s",
              layouts[_i].options);
    ck_assert_str_eq(ours.err, "");
    assert_same_lines(ours.out, plain);

    shell_output("ls | grep -Evx 'a.prof|in' | xargs rm -r");
    const struct outcome kept = shell("SAMPLER_STORE=$PWD/in sampler samples --lines");
    ck_assert_str_eq(kept.err, "");
    assert_same_lines(kept.out, plain);
}
END_TEST

#define OVERWRITE(section, at, bytes)                                                              \
    "printf '" bytes "' | dd of=program bs=1 conv=notrunc seek=$((" #at                            \
    " + 0x$(objdump -h program | "                                                                 \
    "awk '$2 == \"" section "\" { print $6 }')))"
#define LINKED SPLIT "objcopy --add-gnu-debuglink=kept program && "

static const struct {
    const char *build, *warning;
} flaws[] = {
    {OBJECTS("gcc") " && rm two_units.dwo", "two_units.dwo is missing"},
    {OBJECTS("gcc") " && gcc -gsplit-dwarf -c " UNITS " -O1",
     "inlines.dwo is damaged or of another build"},
    {BUILD " && " DWZ("-M /none") " && rm shared", "/none, is missing"},
    {BUILD " -flto -gsplit-dwarf", "refers to functions that it does not describe"},
    {BUILD " && " DWZ("-5 -M /none") " && rm shared", "/none, is missing"},
    {BUILD " -gz && " OVERWRITE(".debug_info", 0, "\\x09"),
     ".debug_info cannot be read (unknown compression"},
    {BUILD " -gz && " OVERWRITE(".debug_line", 30, "damage"), ".debug_line cannot be read"},
    {BUILD " && objcopy --compress-debug-sections=zstd program && " OVERWRITE(".debug_info", 24,
                                                                              "damage"),
     ".debug_info cannot be read (Unknown frame"},
    {BUILD
     " && objcopy --compress-debug-sections=zstd program && " OVERWRITE(".debug_info", 12, "\\x01"),
     ".debug_info cannot be read (its size is damaged"},
    {BUILD " && " OVERWRITE(".debug_info", 4, "\\x06"), "DWARF"},
    {BUILD " && " OVERWRITE(".debug_line", 4, "\\x06"), ".debug_line is damaged"},
    {BUILD " && objcopy -R .debug_abbrev program", ".debug_info is damaged"},
    {BUILD " && " LINKED "truncate -s -100 kept", "kept is truncated"},
    {BUILD " && " LINKED "gcc -g " SOURCES "/inlines.c -o kept",
     "kept is the debug file of another build"},
    {BUILD " -g0 && objcopy --add-section .gnu_debugdata=" SOURCES "/inlines.h program",
     ".gnu_debugdata"},
};

START_TEST(what_cannot_be_read_gets_a_warning_with_the_cause)
{
    shell_output("%s", flaws[_i].build);
    profile_listing("llvm-objdump -d -j .text program");
    const struct outcome report = shell("sampler report --flat");

    ck_assert_int_eq(report.status, 0);
    assert_contains(report.err, "program may lack symbols, lines or inlined functions: ");
    assert_contains(report.err, flaws[_i].warning);
    assert_lacks(report.out, "[unknown]");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("debug info");
    TCase *tests = add_case(suite, "binaries");

    tcase_add_loop_test(tests, frames_are_those_of_a_plain_build, 0, COUNT(layouts));
    tcase_add_loop_test(tests, what_cannot_be_read_gets_a_warning_with_the_cause, 0, COUNT(flaws));
    return suite;
}
