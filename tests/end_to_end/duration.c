/* `record --duration` with a command. */
#include "support/profiled.h"

static const struct {
    int conditions;
    const char *clock;
} clocks[] = {{0, "auto"}, {NO_PERF, "auto"}, {0, "itimer"}, {0, "wall"}};

/* The shell spins through the end. Its child starts after that. */
START_TEST(sampling_ends_and_the_command_runs_on)
{
    const struct outcome outcome =
        shell("%s $STAGE/sampler record -o test.prof --clock %s --duration 0.7s bash -c "
              "'end=$((${EPOCHREALTIME/[.,]} + 1500000)); while ((${EPOCHREALTIME/[.,]} < end)); "
              "do :; done; "
              "$STAGE/demo/split --slice 5 --seconds 0.1 >/dev/null; echo ran on; exit 7'",
              restricted(clocks[_i].conditions), clocks[_i].clock);

    ck_assert_int_eq(outcome.status, 7);
    ck_assert_str_eq(outcome.out, "ran on\n");
    ck_assert_double_gt(number_at(report_of("--to 0.7s"), "samples"), 0);
    ck_assert_double_eq(number_at(report_of("--from 1.2s"), "samples"), 0);

    const struct outcome report = shell("sampler report --json test.prof");
    assert_contains(report.out, "SAMPLER_DURATION");
    assert_lacks(report.err, "no samples");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("duration");

    tcase_add_loop_test(add_profiling_case(suite, "duration"),
                        sampling_ends_and_the_command_runs_on, 0, COUNT(clocks));
    return suite;
}
