/* The project's rules hold, and each check catches a fixture that breaks its rule. */
#include "support/shell.h"

#define RULES "$ROOT/tests/rules/"
#define OBJECTS "$ROOT/build/obj/library/lib/"

static void check_refused(struct outcome run, const char *culprit)
{
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, culprit);
}

START_TEST(the_handler_reaches_only_signal_safe_functions)
{
    shell_output(RULES "signal_safe.sh " OBJECTS "signal/*.o -- " OBJECTS "format/*.o");
    shell_output("echo 'void *malloc(unsigned long); void *get(void) { return malloc(1); }' | "
                 "cc -fPIC -c -x c - -o bad.o");
    check_refused(
        shell(RULES "signal_safe.sh bad.o " OBJECTS "signal/*.o -- " OBJECTS "format/*.o"),
        "malloc");
}

START_TEST(the_library_exports_just_what_is_intended)
{
    shell_output(RULES "exports.sh $ROOT/build/libsampler.so");
    shell_output("echo 'int stray;' | cc -shared -fPIC -x c - -x none " OBJECTS
                 "*/*.o -lz -o bad.so");
    check_refused(shell(RULES "exports.sh bad.so"), "> stray");
}

START_TEST(the_library_needs_only_libc)
{
    ck_assert_str_eq(shell_output("readelf -d $ROOT/build/libsampler.so | "
                                  "grep -oP 'NEEDED.*\\[\\K[^]]+' | grep -v ld-linux"),
                     "libc.so.6\n");
}

START_TEST(folders_depend_only_on_what_the_layout_allows)
{
    shell_output(RULES "layers.sh $ROOT");
    shell_output("mkdir -p lib tools/views && echo '#include \"symbols/a.h\"' >tools/views/bad.c");
    check_refused(shell(RULES "layers.sh ."), "tools/views/bad.c");
}

START_TEST(benchmarks_and_soaks_build_the_programs_that_they_run)
{
    assert_contains(shell_output("make -nB -C \"$ROOT\" bench-handler"), "workloads/pause.c");
    assert_contains(shell_output("make -nB -C \"$ROOT\" soak-jvm"), "Stress.java");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("rules");
    TCase *tests = add_case(suite, "rules");

    tcase_add_test(tests, the_handler_reaches_only_signal_safe_functions);
    tcase_add_test(tests, the_library_exports_just_what_is_intended);
    tcase_add_test(tests, the_library_needs_only_libc);
    tcase_add_test(tests, folders_depend_only_on_what_the_layout_allows);
    tcase_add_test(tests, benchmarks_and_soaks_build_the_programs_that_they_run);
    return suite;
}
