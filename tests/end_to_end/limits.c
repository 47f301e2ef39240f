/* What the library takes of the program's resources and of its time. */
#include <stdio.h>
#include <stdlib.h>

#include "support/profiled.h"

static const char *whole_report(void)
{
    return shell_output("COLUMNS=300 sampler report test.prof 2>&1");
}

/* Of a shell that has been busy for a while, in KB, without libunwind's own file. */
static long mapped_by_busy_shell(const char *prefix)
{
    return atol(shell_output(
        "%s sh -c 'i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; cat /proc/$$/smaps; :' | "
        "awk '/^[0-9a-f]+-/ { own = /libunwind/ } /^Size:/ && !own { kb += $2 } END { print kb }'",
        prefix));
}

START_TEST(a_program_with_one_thread_gains_little_memory)
{
    const long gained = mapped_by_busy_shell(preloaded(0)) - mapped_by_busy_shell("");

    ck_assert_double_gt(number_at(report_of(""), "samples"), 0);
    ck_assert_int_le(gained * 1024, 1500000);
}

static const struct resource {
    const char *name;
    int conditions;
    const char *count; /* what the limit of 12 leaves to a program of one thread */
    const char *note;
} resources[] = {
    {"timers", AS_USER | NO_PERF, "12\n", "RLIMIT_SIGPENDING"},
    {"signals", AS_USER, "12\n", "RLIMIT_SIGPENDING"},
    {"threads", AS_USER | WALL, "11\n", "RLIMIT_NPROC"},
    {"children", AS_USER | WALL, "11\n", "RLIMIT_NPROC"},
    {"commands", AS_USER | WALL, "11\n", "RLIMIT_NPROC"},
};

START_TEST(the_program_has_the_whole_of_a_limit)
{
    const struct resource *resource = &resources[_i];
    const char *prefix = preloaded(resource->conditions), *variables = strstr(prefix, "env LD_");
    const int user = (int)(variables - prefix);

    SKIP_UNLESS(shell("%.*s unshare -U true", user, prefix).status == 0,
                "this machine denies user namespaces");
    ck_assert_str_eq(shell_output("%.*s unshare -U %s $STAGE/parts/uses_up %s", user, prefix,
                                  variables, resource->name),
                     resource->count);
    ck_assert_double_gt(total_percent(report_of(""), "burn_at_the_limit"), 0);
    assert_contains(whole_report(), resource->note);
}

static const int descriptor_conditions[] = {AS_USER, AS_USER | NO_PERF, WALL};

START_TEST(the_program_has_all_of_a_few_descriptors)
{
    const char *command = "sh -c '$0 descriptors; :' $STAGE/parts/uses_up";

    ck_assert_str_eq(shell_output("prlimit --nofile=16 %s %s 2>&1",
                                  preloaded(descriptor_conditions[_i]), command),
                     shell_output("prlimit --nofile=16 %s", command));
    ck_assert_double_gt(total_percent(report_of(""), "burn_at_the_limit"), 0);
    assert_contains(whole_report(), "RLIMIT_NOFILE");
}

START_TEST(a_program_that_runs_in_a_small_stack_still_does)
{
    shell_output("%s prlimit --stack=49152 $STAGE/demo/split --slice 10 --seconds 0.2",
                 preloaded(0));
    ck_assert_double_gt(number_at(report_of(""), "samples"), 0);
}

/* With 200 samples or more, the tolerance for the split is over four standard deviations. */
START_TEST(costly_samples_are_spaced_out_and_stay_true)
{
    const struct outcome run = shell("%s $STAGE/workloads/costly_stack 6", preloaded(FAST));
    const json_t *report = report_of("");
    double deep = 0, shallow = 0, handler = 0;

    ck_assert_int_eq(
        sscanf(run.out, "deep_work %lf shallow_work %lf handler %lf", &deep, &shallow, &handler),
        3);
    ck_assert_double_lt(handler, run.cpu_seconds / 3);
    ck_assert_double_eq_tol(total_percent(report, "deep_work"), 100 * deep / (deep + shallow), 15);
    ck_assert_double_eq_tol(number_at(report, "seconds") / run.cpu_seconds, 1, 0.05);
    SKIP_UNLESS(perf_is_allowed(0), "this machine denies perf events");
    assert_contains(whole_report(), "sampled less often");
}

START_TEST(cheap_samples_are_not_spaced_out)
{
    shell_output("%s $STAGE/demo/split --slice 10 --seconds 0.3", preloaded(FAST));
    assert_lacks(whole_report(), "sampled less often");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *tests = add_profiling_case(suite, "limits");

    tcase_add_test(tests, a_program_with_one_thread_gains_little_memory);
    tcase_add_loop_test(tests, the_program_has_the_whole_of_a_limit, 0, COUNT(resources));
    tcase_add_loop_test(tests, the_program_has_all_of_a_few_descriptors, 0,
                        COUNT(descriptor_conditions));
    tcase_add_test(tests, a_program_that_runs_in_a_small_stack_still_does);
    tcase_add_test(tests, costly_samples_are_spaced_out_and_stay_true);
    tcase_add_test(tests, cheap_samples_are_not_spaced_out);
    return suite;
}
