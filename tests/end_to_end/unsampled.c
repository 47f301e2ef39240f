/* CPU time that the kernel counted and no sample stands for: in family trees whose answer is known,
 * and in real runs against the kernel's own count. */
#include <math.h>

#include "support/profiled.h"
#include "support/synthetic.h"

enum { EXIT = ENDED_BY_EXIT, EXEC = ENDED_BY_EXEC, NO_END = -1, MOST_MEMBERS = 5 };

/* An image. Times are in milliseconds, and all of its own CPU time is sampled. */
struct member {
    uint32_t pid, parent;
    uint64_t start, end;
    int own;
    uint64_t children;
    int ending;
};

static const struct family {
    const char *name;
    double unsampled;
    struct member members[MOST_MEMBERS];
} families[] = {
    {"an unsampled child", 500, {{10, 2, 0, 900, 100, 500, EXIT}}},
    {"a sampled child", 0, {{10, 2, 0, 900, 100, 500, EXIT}, {11, 10, 100, 800, 500, 0, EXIT}}},
    {"one of each", 200, {{10, 2, 0, 900, 100, 500, EXIT}, {11, 10, 100, 800, 300, 0, EXIT}}},
    {"an unsampled grandchild",
     200,
     {{10, 2, 0, 900, 100, 500, EXIT}, {11, 10, 100, 800, 300, 200, EXIT}}},
    {"a sampled one below an unsampled child",
     200,
     {{10, 2, 0, 900, 100, 500, EXIT}, {12, 11, 100, 800, 300, 0, EXIT}}},
    {"an orphan",
     500,
     {{10, 2, 0, 900, 100, 510, EXIT},
      {11, 10, 100, 200, 10, 0, EXIT},
      {12, 11, 150, 800, 300, 0, EXIT}}},
    {"an orphan from its start",
     500,
     {{10, 2, 0, 900, 100, 500, EXIT}, {12, 1, 150, 800, 300, 0, EXIT}}},
    {"a child that outlives the count",
     500,
     {{10, 2, 0, 900, 100, 500, EXIT}, {11, 10, 100, 2000, 700, 0, EXIT}}},
    {"a child that is not waited for",
     200,
     {{10, 2, 0, 900, 100, 210, EXIT},
      {11, 10, 100, 800, 10, 0, EXIT},
      {12, 11, 150, 700, 400, 0, EXIT}}},
    {"a pid that is used again",
     200,
     {{10, 2, 0, 900, 100, 420, EXIT},
      {11, 10, 100, 400, 10, 200, EXIT},
      {11, 10, 500, 800, 10, 200, EXIT},
      {12, 11, 550, 780, 200, 0, EXIT}}},
    {"a wait after an exec",
     0,
     {{10, 2, 0, 200, 100, 0, EXEC},
      {11, 10, 100, 800, 300, 0, EXIT},
      {10, 2, 210, 900, 100, 300, EXIT}}},
    {"an exec of an unsampled program",
     400,
     {{10, 2, 0, 900, 100, 500, EXIT}, {11, 10, 100, 300, 100, 0, EXEC}}},
    {"a parent whose record stops early",
     50,
     {{10, 2, 0, 900, 100, 450, EXIT},
      {11, 10, 100, 300, 100, 0, NO_END},
      {12, 11, 200, 800, 300, 0, EXIT}}},
};

static void write_member(const struct member *member)
{
    struct synthetic *image = synthetic_open("test.prof", member->pid);

    image->process.parent_pid = member->parent;
    image->span.start_ns = image->sample.time_ns += member->start * NS_PER_MS;
    image->span.children_cpu_ns = member->children * NS_PER_MS;
    synthetic_stack(image, "main", member->own);
    image->sample.time_ns = SYNTHETIC_START_NS + member->end * NS_PER_MS;
    if (member->ending == NO_END)
        synthetic_close(image);
    else
        synthetic_end(image, (enum ending)member->ending, 0);
}

static double unsampled_seconds(const char *options)
{
    return number_at(report_of(options), "unsampled_seconds");
}

START_TEST(no_time_is_counted_twice_and_filters_change_nothing)
{
    const struct family *family = &families[_i];

    for (const struct member *member = family->members; member->pid; member++)
        write_member(member);
    const double ms = 1000 * unsampled_seconds("");
    ck_assert_msg(fabs(ms - family->unsampled) < 0.01, "%s: %g ms", family->name, ms);
    ck_assert_double_eq_tol(1000 * unsampled_seconds("--process 10 --to 50ms"), ms, 0.01);
}

START_TEST(the_warning_starts_above_five_percent)
{
    write_member(&(struct member){10, 2, 0, 2000, 950, _i ? 51 : 49, EXIT});
    ck_assert_int_eq(count_lines(shell("sampler report").err), _i);
}

#define STATIC_CHILDREN "for i in 1 2 3 4 5 6; do $STAGE/parts/static_program; done"

/* In long steps: on a crowded machine, a thread that keeps reading its CPU clock slips between the
 * ticks, and that time really is unsampled. */
#define WORK_FOR(seconds) "$STAGE/workloads/kernel_mix " #seconds " 16"
#define WORK WORK_FOR(0.4)

static const struct {
    const char *script, *program;
    int conditions;
} runs[] = {
    {STATIC_CHILDREN "; " WORK "; true", "static_program", AS_USER},
    {STATIC_CHILDREN "; " WORK "; true", "static_program", AS_USER | NO_PERF},
    {"env -i " WORK "; " WORK "; true", "kernel_mix", 0},
    {"env -u LD_PRELOAD sh -c \"" WORK "; LD_PRELOAD=$LIBRARY " WORK "; true\"; true", "sh", 0},
    {"perl -e \"%ENV = (); system qw(" WORK ")\"", "kernel_mix", 0},
    {"make -s -f <(echo \"all:; $STAGE/parts/static_program\" | sed \"s/;/:;/; p; p; p\"); true",
     "static_program", 0},
};

START_TEST(samples_and_unsampled_time_add_up_to_the_kernels_count)
{
    const struct outcome run =
        shell("%s bash -c '%s'", preloaded(runs[_i].conditions), runs[_i].script);
    const json_t *report = report_of("");
    char blame[64];

    ck_assert_int_eq(run.status, 0);
    ck_assert_double_eq_tol(number_at(report, "seconds") + unsampled_seconds(""), run.cpu_seconds,
                            0.05);
    snprintf(blame, sizeof blame, "probably %s.", runs[_i].program);
    assert_contains(shell("sampler report").err, blame);
}

START_TEST(the_wall_clock_misses_the_same_children)
{
    shell_output("%s sh -c 'env -i " WORK "; " WORK "; sleep 0.3; true'", preloaded(WALL));
    ck_assert_double_eq_tol(unsampled_seconds(""), 0.42, 0.04);
}

/* On a crowded machine, each may end five ticks short, however long it ran. */
START_TEST(sampled_children_give_no_warning)
{
    shell_output("%s sh -c 'work=\"" WORK_FOR(1) "\"; ($work; true) & $work; $work; wait'",
                 preloaded(_i ? NO_PERF : 0));
    ck_assert_double_lt(unsampled_seconds(""), 0.04 * 3);
    ck_assert_str_eq(shell("sampler report").err, "");
}

START_TEST(time_with_sampling_off_is_not_missed)
{
    shell_output("%s SAMPLER_START=300ms sh -c '" WORK_FOR(0.8) "; true'", preloaded(0));
    ck_assert_double_lt(unsampled_seconds(""), 0.04);
}

START_TEST(a_rotated_file_misses_nothing_of_a_child_that_began_earlier)
{
    shell_output("sampler record -o test.prof --rotate 1s -- sh -c '" WORK_FOR(1.3) "; true'");
    ck_assert_str_eq(
        shell_output(
            "for p in . *.prof; do sampler report $p 2>&1; done | grep -c 'child pro' || true"),
        "0\n");
}

START_TEST(a_parents_own_file_lacks_its_children)
{
    shell_output("sampler record -o %%p.prof -- sh -c 'echo $$ >pid; " WORK "; true'");
    ck_assert_double_eq_tol(
        number_at(shell_json("sampler report --json $(<pid).prof"), "unsampled_seconds"), 0.42,
        0.04);
    ck_assert_double_lt(number_at(shell_json("sampler report --json ."), "unsampled_seconds"),
                        0.04);
}

START_TEST(the_first_programs_loading_is_counted)
{
    shell_output("bash -c 'for i in {1..200000}; do :; done; exec %s true'", preloaded(0));
    assert_contains(shell("sampler report").err, "or in an earlier program of its process");
    shell_output(
        "bash -c 'for i in {1..200000}; do :; done; exec sampler record -o test.prof true'");
    ck_assert_double_lt(unsampled_seconds(""), 0.03);
}

START_TEST(a_run_that_leaves_by_exec_is_not_called_short)
{
    shell_output("%s sh -c 'exec $STAGE/parts/static_program'", preloaded(0));
    const char *warnings = shell("sampler report").err;

    assert_contains(warnings, "sh called exec to run static_program, which is not in the profile");
    assert_lacks(warnings, "too short");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("unsampled");
    TCase *known = add_case(suite, "known"), *real = add_profiling_case(suite, "real");

    tcase_add_loop_test(known, no_time_is_counted_twice_and_filters_change_nothing, 0,
                        COUNT(families));
    add_test_both_ways(known, the_warning_starts_above_five_percent);
    tcase_add_loop_test(real, samples_and_unsampled_time_add_up_to_the_kernels_count, 0,
                        COUNT(runs));
    tcase_add_test(real, the_wall_clock_misses_the_same_children);
    add_test_both_ways(real, sampled_children_give_no_warning);
    tcase_add_test(real, time_with_sampling_off_is_not_missed);
    tcase_add_test(real, a_rotated_file_misses_nothing_of_a_child_that_began_earlier);
    tcase_add_test(real, a_parents_own_file_lacks_its_children);
    tcase_add_test(real, the_first_programs_loading_is_counted);
    tcase_add_test(real, a_run_that_leaves_by_exec_is_not_called_short);
    return suite;
}
