/* The aarch64 package under qemu-user, which has no perf events and cannot exec.
 * tests/platforms/aarch64.sh does the rest on a real kernel. */
#include <stdlib.h>

#include "support/heap.h"
#include "support/locks.h"

#define PACKAGE "$ROOT/build/package/aarch64"
#define GLIBC PACKAGE "/sysroot/glibc"
#define CROSS_LIBRARIES "/usr/aarch64-linux-gnu/lib"
#define THEIR_SAMPLER "qemu-aarch64 -L " GLIBC " " PACKAGE "/tree/bin/sampler"
#define EMULATOR "qemu-aarch64 -cpu max,pauth-impdef=on "
#define PRELOADED "-E SAMPLER_OUTPUT=test.prof -E LD_PRELOAD=" PACKAGE "/tree/lib/libsampler.so "
#define NO_UNWIND_DATA "-fno-asynchronous-unwind-tables -fno-unwind-tables"
#define LINES_OF "%s report --by line %s | grep split.c: | tr -s ' '"
#define STACKS_OF "%s export --format folded %s"
/* The demo picks methods at random: only in many slices is each sure of its share. */
#define SPLIT "./split --slice 10 --seconds 1"

/* It names its loader and libc in full, so the profile has paths that the reader can open. */
static void record_on_aarch64(const char *compiler_options, const char *emulator_options)
{
    shell_output("aarch64-linux-gnu-gcc -O2 -g -pthread -mbranch-protection=standard %s "
                 "$ROOT/demo/split.c -o split -Wl,--disable-new-dtags,-rpath," CROSS_LIBRARIES
                 " -Wl,--dynamic-linker=" CROSS_LIBRARIES "/ld-linux-aarch64.so.1",
                 compiler_options);
    shell_output(EMULATOR "%s " PRELOADED SPLIT, emulator_options);
}

static const char *const readers[] = {"sampler", THEIR_SAMPLER};

START_TEST(both_processors_read_a_profile_alike)
{
    const char *recorder = readers[_i], *other = readers[!_i];

    if (_i == 0)
        shell_output("cp $STAGE/demo/split . && %s " SPLIT, preloaded(0));
    else
        record_on_aarch64("", "");
    const char *lines = shell_output(LINES_OF, recorder, "test.prof");
    const char *stacks = shell_output(STACKS_OF, recorder, "test.prof");
    assert_contains(stacks, "main;secondMethod");
    ck_assert_str_eq(shell_output(LINES_OF, other, "test.prof"), lines);
    /* A vDSO has names only under its own kernel, or in a pack. */
    ck_assert_str_eq(shell_output(STACKS_OF " | grep -v vdso", other, "test.prof"),
                     shell_output(STACKS_OF " | grep -v vdso", recorder, "test.prof"));

    shell_output("%s pack -o packed.prof test.prof && rm split", recorder);
    ck_assert_str_eq(shell_output(STACKS_OF, other, "packed.prof"), stacks);
    ck_assert_str_eq(shell_output(LINES_OF, other, "packed.prof"), lines);
}

START_TEST(code_without_unwind_data_is_walked)
{
    record_on_aarch64(_i ? NO_UNWIND_DATA : NO_UNWIND_DATA " -fomit-frame-pointer", "");
    const json_t *report = report_of("--focus secondMethod");

    ck_assert_double_ge(total_percent(report_of(""), "secondMethod"), 20);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.99);
    ck_assert_double_ge(total_percent(report, "main"), 99);
}

START_TEST(a_frame_may_hold_vectors_of_any_width)
{
    shell_output("aarch64-linux-gnu-gcc -O2 -march=armv8.2-a+sve "
                 "$ROOT/tests/platforms/vector_frame.c -o vectors "
                 "-Wl,--disable-new-dtags,-rpath," CROSS_LIBRARIES
                 " -Wl,--dynamic-linker=" CROSS_LIBRARIES "/ld-linux-aarch64.so.1");
    shell_output(EMULATOR "-cpu max,pauth-impdef=on,sve-default-vector-length=%d " PRELOADED
                          "./vectors",
                 _i ? 256 : 16);
    const json_t *report = report_of("--focus spin");

    ck_assert_double_ge(share_of_whole_stacks(report), 0.99);
    ck_assert_double_ge(total_percent(report, "main"), 99);
}

START_TEST(the_heap_is_recorded)
{
    shell_output(
        "aarch64-linux-gnu-gcc -O2 -pthread -mbranch-protection=standard -I$ROOT/tests/programs "
        "$ROOT/tests/programs/workloads/heap_cases.c -o cases "
        "-Wl,--disable-new-dtags,-rpath," CROSS_LIBRARIES " -Wl,--dynamic-linker=" CROSS_LIBRARIES
        "/ld-linux-aarch64.so.1");
    shell_output("lib=" PACKAGE
                 "/tree/lib/libsampler; SAMPLER_OUTPUT=test.prof SAMPLER_HEAP=1 " EMULATOR
                 "-E LD_PRELOAD=$lib.so:$lib-heap.so:$lib-locks.so ./cases every_call");
    assert_every_call_was_seen();
    ck_assert_double_eq(share_of_whole_stacks(report_of("--value alloc_space")), 1);
}

START_TEST(waits_for_locks_are_recorded)
{
    shell_output("aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -pthread "
                 "$ROOT/tests/programs/workloads/lock_mix.c -o lock_mix "
                 "-Wl,--disable-new-dtags,-rpath," CROSS_LIBRARIES
                 " -Wl,--dynamic-linker=" CROSS_LIBRARIES "/ld-linux-aarch64.so.1");
    assert_delays_are_true(shell_output(EMULATOR
                                        "-E SAMPLER_OUTPUT=test.prof -E LD_PRELOAD=" PACKAGE
                                        "/tree/lib/libsampler.so:" PACKAGE
                                        "/tree/lib/libsampler-locks.so ./lock_mix timed 2"),
                           0.5);
}

/* Debian has no kernel with such pages. */
START_TEST(pages_may_have_64_kilobytes)
{
    record_on_aarch64("", "-p 65536");
    ck_assert_double_ge(share_of_whole_stacks(report_of("")), 0.97);
    ck_assert_double_ge(total_percent(report_of(""), "secondMethod"), 20);
    ck_assert_str_eq(shell_output("find " PACKAGE "/tree/{bin,lib} -type f ! -name '*.pc' | "
                                  "xargs readelf -lW | awk '/LOAD/ {print $NF}' | sort -u"),
                     "0x10000\n");
}

START_TEST(the_deb_is_for_arm64)
{
    shell_output("cp $ROOT/build/sampler_" SAMPLER_VERSION "_arm64.deb . && dpkg-deb -x *.deb .");
    ck_assert_str_eq(shell_output("dpkg-deb --field *.deb Architecture"), "arm64\n");
    assert_contains(shell_output("qemu-aarch64 -L " GLIBC " usr/bin/sampler --version"),
                    SAMPLER_VERSION);
}

/* The loader is named, since the emulator's own way to find it would hide this machine's root. */
START_TEST(java_has_its_methods_and_its_split)
{
    const char *truth =
        shell_output("jre=$($ROOT/.ci/debian-files bookworm arm64 openjdk-17-jre-headless) && "
                     "javac --release 17 -d . $ROOT/demo/Split.java && " EMULATOR PRELOADED
                     "$jre/lib/ld-linux-aarch64.so.1 --library-path "
                     "$jre/lib/aarch64-linux-gnu:$jre/usr/lib/aarch64-linux-gnu "
                     "$jre/usr/lib/jvm/java-17-*/bin/java "
                     "-agentpath:" PACKAGE "/tree/lib/libsampler-jvm.so %s Split 6 300",
                     _i ? "-Xint" : "");

    ck_assert_double_le(largest_error(truth, report_of("--focus Split.main")), 2);
    ck_assert_double_ge(total_percent(report_of(""), "Split.main"), 40);
    ck_assert_double_ge(share_of_whole_stacks(report_of("--focus Split.main")), 0.98);
}

/* The oldest and the newest; with ALL_PYTHONS set, every version. */
static const char *const pythons[] = {"3.9", "3.15", "3.10", "3.11", "3.12", "3.13", "3.14"};

/* A mutex is larger there, and CPython's structures hold some. */
START_TEST(pythons_offsets_are_the_same)
{
    shell_output("python=$($ROOT/.ci/conda-env python%1$s python=%1$s) && "
                 "aarch64-linux-gnu-gcc -static -I$ROOT/lib -I$python/include/python%1$s "
                 "$ROOT/tests/programs/python/layout.c $ROOT/lib/signal/language/python_layout.c "
                 "-o layout && qemu-aarch64 layout",
                 pythons[_i]);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("aarch64");
    TCase *tests = add_profiling_case(suite, "qemu-user");

    tcase_add_loop_test(tests, both_processors_read_a_profile_alike, 0, COUNT(readers));
    add_test_both_ways(tests, code_without_unwind_data_is_walked);
    add_test_both_ways(tests, a_frame_may_hold_vectors_of_any_width);
    tcase_add_test(tests, the_heap_is_recorded);
    tcase_add_test(tests, waits_for_locks_are_recorded);
    tcase_add_test(tests, pages_may_have_64_kilobytes);
    tcase_add_test(tests, the_deb_is_for_arm64);

    tests = add_profiling_case(suite, "runtimes");
    tcase_set_timeout(tests, 900); /* the first run fetches a JVM */
    add_test_both_ways(tests, java_has_its_methods_and_its_split);
    tcase_add_loop_test(tests, pythons_offsets_are_the_same, 0,
                        getenv("ALL_PYTHONS") ? COUNT(pythons) : 2);
    return suite;
}
