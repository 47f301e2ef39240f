/* What aarch64.sh runs on an emulated machine, beside the unit tests and the targets. */
#include <stdlib.h>
#include <unistd.h>

#include "support/targets.h"

#define SPLIT "split --slice 100 --seconds 1"
#define SLOW_SPLIT "split --slice 200 --seconds 2" /* for the tick */

/* The package's lies there, beside libc, and Debian 12's own under /usr. */
#define LIBUNWIND "/lib/aarch64-linux-gnu/libunwind-aarch64.so.8"

static void assert_true_split(const char *command, const char *truth)
{
    const json_t *report = report_of("");

    printf("%s, %s clock, %d KB pages: off by %.2f points, %.1f%% whole\n", command,
           text_at(report, "clock"), getpagesize() >> 10, largest_error(truth, report),
           100 * share_of_whole_stacks(report));
    fflush(stdout);
    ck_assert_double_le(largest_error(truth, report), 2);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.99);
    assert_lacks(json_dumps(report, 0), "libunwind");
}

enum { GUARDED_TRIALS = 4 };

/* Debian's kernel denies perf events to an ordinary user. */
static const struct trial {
    const char *command;
    int conditions;
    const char *variables, *clock;
} trials[] = {
    {"$STAGE/demo/" SPLIT, 0, "", "perf"},
    {"$STAGE/parts/unprotected_" SPLIT, 0, "", "perf"},
    {"$STAGE/demo/" SLOW_SPLIT, AS_USER, "", "timer"},
    {"$STAGE/workloads/waiting 4", WALL, "", "wall"},

    {"$STAGE/parts/unprotected_" SPLIT, 0, "", "perf"},
    {"$STAGE/demo/" SLOW_SPLIT, 0, "SAMPLER_CLOCK=itimer", "itimer"},
    {"$STAGE/parts/waiting_unoptimised 4", WALL | NO_PERF | AS_USER, "", "wall"},
    {"python3 $ROOT/demo/split.py 2", 0, "", "perf"},
};

START_TEST(the_split_is_true_and_the_stacks_are_whole)
{
    const struct trial *trial = &trials[_i];

    assert_true_split(trial->command, shell_output("%s %s %s", preloaded(trial->conditions),
                                                   trial->variables, trial->command));
    ck_assert_str_eq(text_at(report_of(""), "clock"), trial->clock);
}

static const char *const outside_commands[] = {"--outside $STAGE/demo/" SPLIT,
                                               "$STAGE/parts/static_" SPLIT};

START_TEST(the_tarball_records_from_outside)
{
    assert_true_split(
        outside_commands[_i],
        shell_output("/bare/package/bin/sampler record -o test.prof %s", outside_commands[_i]));
}

START_TEST(the_tarball_needs_only_the_oldest_glibc)
{
    const char *truth = shell_output(
        "unshare --mount sh -c 'mount -t proc proc /bare/proc && "
        "chroot /bare /package/bin/sampler record -o raw.prof /" SPLIT " && "
        "chroot /bare /package/bin/sampler pack -o test.prof raw.prof' && mv /bare/test.prof .");

    assert_true_split("the tarball", truth);
}

START_TEST(an_older_libunwind_will_do)
{
    assert_true_split("libunwind 1.6",
                      shell_output("unshare --mount sh -c \"mount --bind /usr" LIBUNWIND
                                   " " LIBUNWIND " && %s $STAGE/demo/" SPLIT "\"",
                                   preloaded(0)));
}

START_TEST(page_faults_are_told_from_system_calls)
{
    shell_output("%s $STAGE/workloads/kernel_mix 2", preloaded(0));
    ck_assert_double_ge(total_percent(report_of("--focus in_page_faults"), "[page fault]"), 30);
    ck_assert_double_le(total_percent(report_of("--focus in_system_calls"), "[page fault]"), 5);
}

START_TEST(the_walker_agrees_with_backtrace)
{
    const json_t *counts = shell_json("$STAGE/parts/against_backtrace");

    ck_assert_double_eq(number_at(counts, "different"), 0);
    ck_assert_double_ge(number_at(counts, "signal_frame"), 10);
    ck_assert_double_ge(number_at(counts, "vdso"), 10);
    ck_assert_double_ge(number_at(counts, "plt"), 10);
}

START_TEST(wide_vectors_are_kept_and_walked_through)
{
    ck_assert_str_eq(shell_output("%s $STAGE/parts/wide_vectors", preloaded(0)), "ok\n");
    ck_assert_double_ge(total_percent(report_of("--focus work_in_handler"), "main"), 99);
    ck_assert_double_ge(total_percent(report_of("--focus keep_vector_on_stack"), "main"), 99);
}

/* The other machine runs all the targets. */
static const char *const choosy_targets[] = {
    "altstack_segv.c",    "tiny_stacks.c",    "coroutines.c",      "small_address_space.c",
    "locked_memory.c",    "large_handlers.c", "cxx_exceptions.cc", "crash_handlers.c",
    "target_backtrace.c", "generated_code.c"};

START_TEST(targets_that_mind_large_pages_or_guarded_branches_are_unharmed)
{
    char source[64];

    snprintf(source, sizeof source, "tests/programs/targets/%s", choosy_targets[_i]);
    check_target(source, _i % FAST, "");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("guest");
    TCase *tests = add_profiling_case(suite, "guarded");

    tcase_add_loop_test(tests, the_split_is_true_and_the_stacks_are_whole, 0, GUARDED_TRIALS);
    tcase_add_test(tests, the_tarball_needs_only_the_oldest_glibc);
    tcase_add_loop_test(tests, the_tarball_records_from_outside, 0, COUNT(outside_commands));
    tcase_add_test(tests, an_older_libunwind_will_do);
    tcase_add_test(tests, the_walker_agrees_with_backtrace);
    tcase_add_test(tests, wide_vectors_are_kept_and_walked_through);
    tcase_add_loop_test(tests, targets_that_mind_large_pages_or_guarded_branches_are_unharmed, 0,
                        COUNT(choosy_targets));

    tests = add_profiling_case(suite, "clocks");
    tcase_add_loop_test(tests, the_split_is_true_and_the_stacks_are_whole, GUARDED_TRIALS,
                        COUNT(trials));
    tcase_add_test(tests, page_faults_are_told_from_system_calls);
    return suite;
}
