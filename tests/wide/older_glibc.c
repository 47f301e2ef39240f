/* The packaged library and tool, on the oldest glibc and on the last without _dl_find_object. */
#include <glob.h>
#include <stdlib.h>

#include "support/heap.h"
#include "support/targets.h"

enum { BUILD_SECONDS = 900 };

static const char *const versions[] = {"2.28", "2.34"};
static glob_t sources;

/* Makes $STAGE the one for that version, and puts the package in it. */
static void enter_stage(const char *version)
{
    setenv("STAGE", shell_output("printf %%s \"${PWD%%/*}/glibc-%s\"", version), 1);
    shell_output("[ -d $STAGE ] || { $ROOT/tests/wide/older_glibc.sh %s $STAGE && "
                 "cp -a $ROOT/build/package/x86_64/tree $STAGE/package; }",
                 version);
    setenv("LIBRARY", shell_output("printf %%s $STAGE/package/lib/libsampler.so"), 1);
}

START_TEST(the_targets_run_on_that_glibc)
{
    enter_stage(versions[_i]);
    assert_contains(shell_output("$STAGE/lib/ld-linux-x86-64.so.2 $STAGE/lib/libc.so.6"),
                    versions[_i]);
    ck_assert_str_eq(
        shell_output("LD_PRELOAD=$LIBRARY LD_TRACE_LOADED_OBJECTS=1 $STAGE/targets/exit_direct | "
                     "grep / | grep -vF $STAGE || true"),
        "");
}

/* A program that looks for a call must not find ours where libc has none. The hooks for
 * AddressSanitizer and the JVM are no calls of libc's. */
START_TEST(the_library_offers_no_call_that_libc_lacks)
{
    enter_stage(versions[0]);
    ck_assert_str_eq(
        shell_output("names() { nm -D --defined-only \"$@\" | awk '$2 ~ /[TWi]/ {print $3}'; }; "
                     "names $LIBRARY | sed 's/@@.*//' | grep -v "
                     "'@\\|^sampler_\\|^__gmon\\|^__asan\\|^JVM_' | "
                     "grep -vxFf <(names $STAGE/lib/lib{c.so.6,{pthread.so.0,dl.so.2,rt.so.1}} | "
                     "sed 's/@.*//') || true"),
        "");
}

START_TEST(target_is_unharmed_and_profiled)
{
    const int version = _i % COUNT(versions), target = _i / COUNT(versions);

    enter_stage(versions[version]);
    check_target(sources.gl_pathv[target], (target + 3 * version) % WALL, "");
}

static const char *const hard_places[] = {"tests/programs/targets/plugin_turns.c",
                                          "tests/programs/targets/outside_main.c",
                                          "tests/programs/targets/inside_libc_locks.c"};

START_TEST(stacks_are_whole_in_hard_places)
{
    enter_stage(versions[_i % COUNT(versions)]);
    ck_assert_double_ge(
        share_of_whole_stacks(check_target(hard_places[_i / COUNT(versions)], FAST, "")), 0.97);
}

START_TEST(the_wall_clock_walks_while_libraries_come_and_go)
{
    enter_stage(versions[_i]);
    check_target("tests/programs/targets/dlopen_storm.c", WALL, "");
}

START_TEST(the_heap_and_locks_are_recorded)
{
    enter_stage(versions[_i]);
    check_target("tests/programs/targets/allocates_anywhere.c", 0,
                 "LD_PRELOAD=$LIBRARY:${LIBRARY%.so}-heap.so:${LIBRARY%.so}-locks.so");
    assert_awkward_places_were_seen();
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("older glibc");
    TCase *tests = add_case(suite, "build");

    tcase_set_timeout(tests, BUILD_SECONDS);
    tcase_add_loop_test(tests, the_targets_run_on_that_glibc, 0, COUNT(versions));
    tcase_add_test(tests, the_library_offers_no_call_that_libc_lacks);

    if (glob("tests/programs/targets/*.{c,cc}", GLOB_BRACE, NULL, &sources) != 0)
        abort();
    tests = add_case(suite, "targets");
    tcase_add_loop_test(tests, target_is_unharmed_and_profiled, 0,
                        (int)sources.gl_pathc * COUNT(versions));
    tcase_add_loop_test(tests, stacks_are_whole_in_hard_places, 0,
                        COUNT(hard_places) * COUNT(versions));
    tcase_add_loop_test(tests, the_wall_clock_walks_while_libraries_come_and_go, 0,
                        COUNT(versions));

    tests = add_case(suite, "events");
    tcase_set_timeout(tests, BUILD_SECONDS);
    tcase_add_loop_test(tests, the_heap_and_locks_are_recorded, 0, COUNT(versions));
    return suite;
}
