/* Every program in programs/targets is unharmed, and its burn_* functions are in the profile. One
 * that is about signals or waits runs in all eight conditions, and any other in one that its name
 * picks. `make soak` sets ROUND to take each through the others, and every fifth round through the
 * wall clock. */
#include <glob.h>
#include <regex.h>
#include <stdlib.h>

#include "support/targets.h"

#define ABOUT_SIGNALS_OR_WAITS "sig|handler|timer|eintr|wait|segv|longjmp"

enum { CONDITIONS = WALL };

static glob_t sources;

static int conditions_for(const char *source)
{
    const char *text = getenv("ROUND");
    const unsigned round = text ? (unsigned)atoi(text) : 0;
    unsigned sum = round;

    for (const char *letter = strrchr(source, '/'); *letter; letter++)
        sum += (unsigned char)*letter;
    return (int)(sum % CONDITIONS) + (round % 5 == 4 ? WALL : 0);
}

START_TEST(target_is_unharmed_and_profiled)
{
    check_target(sources.gl_pathv[_i], conditions_for(sources.gl_pathv[_i]), "");
}

START_TEST(target_is_unharmed_in_every_other_condition)
{
    const char *source = sources.gl_pathv[_i / CONDITIONS];

    check_target(source, (conditions_for(source) + _i) % CONDITIONS, "");
}

START_TEST(target_is_unharmed_with_the_heap_and_locks_recorded)
{
    check_target(sources.gl_pathv[_i], conditions_for(sources.gl_pathv[_i]) ^ NO_PERF,
                 "LD_PRELOAD=$LIBRARY:$STAGE/libsampler-heap.so:$STAGE/libsampler-locks.so "
                 "SAMPLER_HEAP=32k");
}

static void add_other_conditions(TCase *tests)
{
    regex_t pattern;

    if (regcomp(&pattern, ABOUT_SIGNALS_OR_WAITS, REG_EXTENDED | REG_NOSUB) != 0)
        abort();
    for (int i = 0; i < (int)sources.gl_pathc; i++) {
        if (regexec(&pattern, sources.gl_pathv[i], 0, NULL, 0) == 0)
            tcase_add_loop_test(tests, target_is_unharmed_in_every_other_condition,
                                i * CONDITIONS + 1, (i + 1) * CONDITIONS);
    }
    regfree(&pattern);
}

static const char *const hard_places[] = {
    "tests/programs/targets/plugin_turns.c", "tests/programs/targets/outside_main.c",
    "tests/programs/targets/work_in_handlers.c", "tests/programs/targets/protection_keys.c"};

START_TEST(stacks_are_whole_in_hard_places)
{
    const json_t *report =
        check_target(hard_places[_i], conditions_for(hard_places[_i]) & ~WALL, "");

    ck_assert_double_ge(share_of_whole_stacks(report), 0.97);
}

static const char *const minding_threads[] = {
    "tests/programs/targets/unshare_user.c",       "tests/programs/targets/main_thread_exits.c",
    "tests/programs/targets/descriptor_numbers.c", "tests/programs/targets/drop_privileges.c",
    "tests/programs/targets/eintr_same_thread.c",  "tests/programs/targets/dlopen_storm.c",
    "tests/programs/targets/locked_memory.c",      "tests/programs/targets/ten_thousand_threads.c"};

START_TEST(the_wall_clocks_thread_goes_unnoticed)
{
    check_target(minding_threads[_i], WALL, "");
}

/* ThreadSanitizer cannot cope with the address randomisation of recent kernels. */
START_TEST(thread_sanitizer_finds_no_race_of_ours)
{
    shell_output(
        "gcc -O2 -fsanitize=thread $ROOT/tests/programs/targets/errno_kept.c -o sanitized");
    ck_assert_str_eq(shell_output("setarch -R %s ./sanitized 2>&1", preloaded(FAST)), "ok\n");
    ck_assert_double_ge(seconds_in(report_of(""), "burn_holding_errno"), LEAST_SECONDS);
}

/* A library that came with us would be the one that the program got for that name. */
START_TEST(the_loader_knows_of_no_library_but_ours)
{
    const char *list = "LD_DEBUG=files $STAGE/targets/exit_direct 2>&1 | grep -oP 'init: .*/\\K.*'";

    ck_assert_str_eq(shell_output("%s %s | grep -v libsampler", preloaded(0), list),
                     shell_output("%s", list));
    ck_assert_double_ge(share_of_whole_stacks(report_of("")), 0.97);
}

START_TEST(a_bad_stack_is_marked_as_cut)
{
    const char *source = "tests/programs/targets/wrong_unwind_data.c";
    const json_t *report = check_target(source, conditions_for(source), "");

    ck_assert_double_le(share_of_whole_stacks(report), 0.7); /* half of its time is in such code */
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("targets");
    TCase *tests = add_profiling_case(suite, "targets");

    if (glob("tests/programs/targets/*.{c,cc}", GLOB_BRACE, NULL, &sources) != 0)
        abort();
    tcase_add_loop_test(tests, target_is_unharmed_and_profiled, 0, (int)sources.gl_pathc);

    add_other_conditions(add_profiling_case(suite, "conditions"));

    tests = add_profiling_case(suite, "events");
    tcase_add_loop_test(tests, target_is_unharmed_with_the_heap_and_locks_recorded, 0,
                        (int)sources.gl_pathc);

    tests = add_profiling_case(suite, "details");
    tcase_add_loop_test(tests, stacks_are_whole_in_hard_places, 0, COUNT(hard_places));
    tcase_add_loop_test(tests, the_wall_clocks_thread_goes_unnoticed, 0, COUNT(minding_threads));
    tcase_add_test(tests, thread_sanitizer_finds_no_race_of_ours);
    tcase_add_test(tests, the_loader_knows_of_no_library_but_ours);
    tcase_add_test(tests, a_bad_stack_is_marked_as_cut);
    return suite;
}
