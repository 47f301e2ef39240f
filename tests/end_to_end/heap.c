/* What --heap records of programs whose allocations are known. */
#include <stdio.h>
#include <stdlib.h>

#include "support/heap.h"

#define MIB (1 << 20)
#define RECORD "sampler record --heap -o test.prof -- "
#define PRELOAD_HEAP "LD_PRELOAD=$LIBRARY:$STAGE/libsampler-heap.so"

static const int mix_conditions[] = {0, AS_USER | NO_PERF, WALL};

START_TEST(each_function_of_the_mix_is_within_its_margin)
{
    static const char *const values[] = {"--value alloc_space", "--value peak_space",
                                         "--value inuse_space"};
    const char *const truth = shell_output("%s " PRELOAD_HEAP " $STAGE/workloads/heap_mix",
                                           preloaded(mix_conditions[_i]));

    ck_assert_int_eq(count_lines(truth), 5);
    for (int column = 0; column < COUNT(values); column++) {
        const json_t *const report = report_of(values[column]);
        for (const char *line = truth; *line; line = strchr(line, '\n') + 1) {
            char name[64];
            double bytes[COUNT(values)];
            ck_assert(sscanf(line, "%63s %lf %lf %lf", name, bytes, bytes + 1, bytes + 2) == 4);
            assert_within_margin(report, name, bytes[column]);
        }
        ck_assert_double_eq(share_of_whole_stacks(report), 1);
    }
    assert_within_margin(report_of("--value alloc_objects"), "in_small_churn", 512.0 * MIB / 64);
    ck_assert_str_eq(shell_output("sampler export --format folded --value alloc_space test.prof | "
                                  "grep -o 'main;in_leak[^ ]*'"),
                     "main;in_leak\n");
}

START_TEST(every_call_of_libc_counts_once)
{
    shell_output(RECORD_EVERY_BLOCK HEAP_CASE "every_call");
    assert_every_call_was_seen();
}

static const char *const users_of_new[] = {"new_and_delete",
                                           "calls_plugin $STAGE/parts/new_and_delete.so"};

START_TEST(every_form_of_new_counts_once_and_still_throws)
{
    shell_output(RECORD_EVERY_BLOCK "$STAGE/parts/%s", users_of_new[_i]);
    assert_every_new_was_seen();
}

static const struct {
    const char *name;
    int status;
    const char *in_use;
} endings[] = {
    {"resize", 0, "by_calloc 5 by_realloc 10\n"},
    {"threads", 0, "by_calloc 1\n"},
    {"forks", 0, "by_calloc 2 by_child 4 by_malloc 1\n"},
    {"killed", 137, "by_malloc 1\n"},
    {"write_fails", 137, "by_malloc 1\n"},
    {"paused", 0, "by_malloc 1\n"},
};

START_TEST(just_what_was_not_freed_is_in_use)
{
    const struct outcome run = shell(
        RECORD_EVERY_BLOCK HEAP_CASE "%s 2>&1 | cat; exit ${PIPESTATUS[0]}", endings[_i].name);

    ck_assert_msg(run.status == endings[_i].status, "status %d: %s", run.status, run.out);
    ck_assert_str_eq(mebibytes_by_function("inuse_space", "test.prof"), endings[_i].in_use);
}

START_TEST(each_file_of_a_rotation_knows_what_is_in_use)
{
    shell_output("SAMPLER_ROTATE=1s " RECORD_EVERY_BLOCK HEAP_CASE "rotated");
    ck_assert_str_eq(mebibytes_by_function("inuse_space", "$(ls test*.prof | tail -1)"),
                     "by_malloc 1 by_valloc 4\n");
    ck_assert_str_eq(mebibytes_by_function("inuse_space", "test*.prof"),
                     "by_malloc 1 by_valloc 4\n");
    ck_assert_str_eq(mebibytes_by_function("alloc_space", "test*.prof"),
                     "by_calloc 2 by_malloc 1 by_valloc 4\n");
}

START_TEST(forked_children_are_sampled_independently)
{
    shell_output(RECORD HEAP_CASE "many_children");
    assert_within_margin(report_of("--value alloc_space"), "by_child", 50 * MIB);
}

START_TEST(allocations_in_awkward_places_have_their_stacks)
{
    ck_assert_str_eq(shell_output(RECORD "$STAGE/targets/allocates_anywhere"), "ok\n");
    assert_awkward_places_were_seen();
}

/* 400,000 blocks are sampled, and the library would need 200 MB to keep them. */
START_TEST(memory_follows_the_blocks_that_are_live)
{
    ck_assert_int_lt(atoi(shell_output(RECORD_EVERY_BLOCK HEAP_CASE "churn")), 2048);
    assert_within_margin(report_of("--value alloc_objects"), "by_malloc", 200000);
}

START_TEST(a_flood_of_one_size_is_thinned_without_bias)
{
    shell_output(RECORD HEAP_CASE "flood");
    const json_t *const report = report_of("--value alloc_space");
    assert_within_margin(report, "by_malloc", 2e6 * MIB);
    ck_assert_double_lt(number_at(report, "samples"), 500000);
    assert_contains(shell_output("sampler report test.prof 2>&1"), "sampled less often");
    ck_assert_str_eq(mebibytes_by_function("inuse_space", "test.prof"), "by_valloc 3200\n");
}

static const struct {
    const char *program, *note;
} unseen[] = {
    {"targets/own_allocator", "its allocator is linked into it"},
    {"workloads/heap_cases own_pool", "was not seen to be allocated"},
};

START_TEST(an_allocator_that_cannot_be_seen_gets_a_note)
{
    shell_output(RECORD "$STAGE/%s", unseen[_i].program);
    assert_contains(shell_output("sampler report test.prof 2>&1"), unseen[_i].note);
    shell_output(RECORD "$STAGE/workloads/heap_mix");
    assert_lacks(shell_output("sampler report test.prof 2>&1"), unseen[_i].note);
}

START_TEST(nothing_is_wrapped_without_the_option)
{
    assert_lacks(shell_output("sampler record -o test.prof cat /proc/self/maps"), "libsampler-");
    assert_lacks(shell_output("nm -D --defined-only $LIBRARY"), "alloc");
}

START_TEST(a_relative_preload_lasts_through_cd_and_exec)
{
    shell_output("cp $STAGE/libsampler{,-heap}.so . && SAMPLER_HEAP=1 SAMPLER_OUTPUT=test.prof "
                 "LD_PRELOAD='./libsampler-heap.so ./libsampler.so' "
                 "sh -c \"cd / && exec " HEAP_CASE "every_call\"");
    assert_every_call_was_seen();
}

START_TEST(either_library_alone_leaves_the_program_unharmed)
{
    const struct outcome run = shell("%s SAMPLER_HEAP=on " HEAP_CASE "resize", preloaded(0));

    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "SAMPLER_HEAP needs libsampler-heap.so in LD_PRELOAD");
    shell_output("LD_PRELOAD=$STAGE/libsampler-heap.so " HEAP_CASE "resize");
}

START_TEST(a_wrong_period_is_refused)
{
    const struct outcome run = shell("sampler record --heap=lots -- true");

    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, "--heap \"lots\" is not on, off or a number of bytes");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("heap");
    TCase *tests = add_profiling_case(suite, "figures");

    tcase_add_loop_test(tests, each_function_of_the_mix_is_within_its_margin, 0,
                        COUNT(mix_conditions));
    tcase_add_test(tests, every_call_of_libc_counts_once);
    tcase_add_loop_test(tests, every_form_of_new_counts_once_and_still_throws, 0,
                        COUNT(users_of_new));
    tcase_add_loop_test(tests, just_what_was_not_freed_is_in_use, 0, COUNT(endings));
    tcase_add_test(tests, each_file_of_a_rotation_knows_what_is_in_use);
    tcase_add_test(tests, forked_children_are_sampled_independently);
    tcase_add_test(tests, allocations_in_awkward_places_have_their_stacks);
    tcase_add_test(tests, memory_follows_the_blocks_that_are_live);
    tcase_add_test(tests, a_flood_of_one_size_is_thinned_without_bias);

    tests = add_profiling_case(suite, "loading");
    tcase_add_loop_test(tests, an_allocator_that_cannot_be_seen_gets_a_note, 0, COUNT(unseen));
    tcase_add_test(tests, nothing_is_wrapped_without_the_option);
    tcase_add_test(tests, a_relative_preload_lasts_through_cd_and_exec);
    tcase_add_test(tests, either_library_alone_leaves_the_program_unharmed);
    tcase_add_test(tests, a_wrong_period_is_refused);
    return suite;
}
