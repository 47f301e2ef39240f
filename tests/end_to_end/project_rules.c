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
    shell_output(RULES "signal_safe.sh " OBJECTS
                       "{signal,signal/{unwind,record},arch}/*/*.o -- " OBJECTS
                       "{format,path}/*.o");
    shell_output("echo 'void *malloc(unsigned long); void *get(void) { return malloc(1); }' | "
                 "cc -fPIC -c -x c - -o bad.o");
    check_refused(shell(RULES "signal_safe.sh bad.o " OBJECTS
                              "{signal,signal/{unwind,record},arch}/*/*.o -- " OBJECTS
                              "{format,path}/*.o"),
                  "malloc");
}

START_TEST(the_library_exports_just_what_is_intended)
{
    shell_output(RULES "exports.sh $ROOT/build/libsampler.so");
    shell_output("echo 'int stray;' | cc -shared -fPIC -x c - -o bad.so");
    check_refused(shell(RULES "exports.sh bad.so"), "> stray");
}

START_TEST(the_library_needs_only_libc)
{
    ck_assert_str_eq(shell_output("readelf -d $ROOT/build/libsampler.so | "
                                  "grep -oP 'NEEDED.*\\[\\K[^]]+' | grep -v ld-linux"),
                     "libc.so.6\n");
}

/* The reason for lifecycle/linking/private_library.c. With our library, targets.c sees that target
 * unharmed. */
START_TEST(dlopen_would_give_a_program_the_wrong_library)
{
    assert_contains(shell("LD_PRELOAD=$PROGRAMS/parts/libopens_libunwind.so "
                          "$PROGRAMS/targets/own_library_versions 2>&1")
                        .out,
                    "namesake_version");
}

START_TEST(folders_depend_only_on_what_the_layout_allows)
{
    shell_output(RULES "layers.sh $ROOT");
    shell_output("mkdir -p lib tools/views && echo '#include \"symbols/a.h\"' >tools/views/bad.c");
    check_refused(shell(RULES "layers.sh ."), "tools/views/bad");
}

START_TEST(the_stages_of_a_sample_do_not_know_each_other)
{
    shell_output("mkdir -p tools lib/signal/clock && "
                 "echo '#include \"signal/record/ring.h\"' >lib/signal/clock/bad.c");
    check_refused(shell(RULES "layers.sh ."), "lib/signal/clock/bad");
}

START_TEST(no_files_form_a_circle)
{
    shell_output("mkdir -p tools lib/lifecycle && cd lib/lifecycle && "
                 "echo '#include \"lifecycle/egg.h\"' >hen.c");
    shell_output(RULES "layers.sh .");
    shell_output("echo '#include \"lifecycle/hen.h\"' >lib/lifecycle/egg.c");
    check_refused(shell(RULES "layers.sh ."), "lifecycle/egg");
}

START_TEST(only_the_architectures_files_name_its_registers)
{
    ck_assert_str_eq(shell_output("cd $ROOT && grep -rliE --include='*.[ch]' "
                                  "'\\b(REG_)?r(ax|bx|cx|dx|si|di|bp|sp|ip)\\b|__asm__ v' "
                                  "lib tools | grep -v 'x86_64.c$' | xargs dirname | sort -u"),
                     "lib/arch/aarch64\nlib/arch/x86_64\n");
}

START_TEST(benchmarks_and_soaks_build_the_programs_that_they_run)
{
    assert_contains(shell_output("make -nB -C \"$ROOT\" bench-handler"), "workloads/pause.c");
    assert_contains(shell_output("make -nB -C \"$ROOT\" soak-jvm"), "Stress.java");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("project rules");
    TCase *tests = add_case(suite, "rules");

    tcase_add_test(tests, the_handler_reaches_only_signal_safe_functions);
    tcase_add_test(tests, the_library_exports_just_what_is_intended);
    tcase_add_test(tests, the_library_needs_only_libc);
    tcase_add_test(tests, dlopen_would_give_a_program_the_wrong_library);
    tcase_add_test(tests, folders_depend_only_on_what_the_layout_allows);
    tcase_add_test(tests, the_stages_of_a_sample_do_not_know_each_other);
    tcase_add_test(tests, no_files_form_a_circle);
    tcase_add_test(tests, only_the_architectures_files_name_its_registers);
    tcase_add_test(tests, benchmarks_and_soaks_build_the_programs_that_they_run);
    return suite;
}
