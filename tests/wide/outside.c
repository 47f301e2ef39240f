/* Real programs, recorded from outside. */
#include "support/profiled.h"

#define RECORD "$STAGE/sampler record -o test.prof --outside"

START_TEST(a_go_build_is_seen_whole_and_named)
{
    SKIP_UNLESS(perf_is_allowed(0), "perf events are denied");
    const struct outcome run = shell("GOCACHE=$PWD/cache " RECORD " go build -a errors");
    const json_t *report = report_of("");
    const double seconds = number_at(report, "seconds");

    ck_assert_int_eq(run.status, 0);
    ck_assert_double_gt(share_of_whole_stacks(report), 0.95);
    ck_assert_double_gt(total_percent(report, "cmd/compile/internal/ssa.Compile"), 5);
    /* The kernel's count has the recorder in it, and an ordinary user sees no system time. */
    ck_assert_double_gt(seconds + number_at(report, "unsampled_seconds"), 0.85 * run.cpu_seconds);
    ck_assert_double_gt(seconds, 0.7 * run.cpu_seconds);
    ck_assert_str_eq(shell_output("sampler export --format folded test.prof | grep -oP "
                                  "'^.Go system stack.;\\K[^; ]*' | sort -u | grep -v mcall"),
                     "runtime.systemstack\n");
}

START_TEST(the_library_points_to_it_when_children_go_unsampled)
{
    shell_output("GOCACHE=$PWD/cache sampler record -o test.prof sh -c 'go build -a unicode/utf8 "
                 "unicode math; true'");
    assert_contains(shell("sampler report test.prof").err, "--outside");
}

START_TEST(a_stripped_program_has_whole_stacks)
{
    SKIP_UNLESS(perf_is_allowed(AS_USER), "perf events are denied");
    shell_output("$ROOT/tests/programs/workloads/real.sh sqlite3 %s " RECORD, restricted(AS_USER));
    ck_assert_double_gt(share_of_whole_stacks(report_of("")), 0.95);
    ck_assert_double_gt(total_percent(report_of(""), "sqlite3_step"), 90);
}

START_TEST(javascript_is_named_from_the_map_of_node)
{
    SKIP_UNLESS(perf_is_allowed(0), "perf events are denied");
    shell_output(RECORD
                 " node --perf-basic-prof --interpreted-frames-native-stack -e 'function busy() "
                 "{ let sum = 0; for (let i = 0; i < 1e7; i++) sum += i %% 7; return sum } "
                 "for (let i = 0; i < 50; i++) busy(); "
                 "fs.unlinkSync(`/tmp/perf-${process.pid}.map`)'");
    ck_assert_double_gt(total_percent(report_of(""), "busy"), 50);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("outside");
    TCase *tests = add_profiling_case(suite, "outside");

    tcase_add_test(tests, a_go_build_is_seen_whole_and_named);
    tcase_add_test(tests, the_library_points_to_it_when_children_go_unsampled);
    tcase_add_test(tests, a_stripped_program_has_whole_stacks);
    tcase_add_test(tests, javascript_is_named_from_the_map_of_node);
    return suite;
}
