/* What diff says, and what its gates do, about profiles whose truth is known. */
#include <sys/stat.h>

#include "support/shell.h"
#include "support/synthetic.h"

enum { ROUNDS = 40, RUNS = 5 };

/* The samples of each round. */
struct work {
    int parse, sort, solve, load;
};

static const struct work usual = {10, 15, 15, 10};

static struct synthetic *open_run(const char *path)
{
    static uint32_t runs;
    struct synthetic *image = synthetic_open(path, 100);

    image->header.run = ++runs;
    return image;
}

static void write_run(const char *path, struct work work, int percent)
{
    struct synthetic *image = open_run(path);

    for (int round = 0; round < ROUNDS * percent / 100; round++) {
        synthetic_stack(image, "main;run;read_input;parse", work.parse);
        synthetic_stack(image, "main;run;sort", work.sort);
        synthetic_stack(image, "main;run;solve", work.solve);
        synthetic_stack(image, "main;run;read_input;load", work.load);
    }
    synthetic_end(image, ENDED_BY_EXIT, 0);
}

/* The runs differ by a few percent, as on a real machine. */
static void write_runs(const char *folder, struct work work)
{
    static const int percents[RUNS] = {100, 103, 98, 105, 100};
    char path[32];

    ck_assert_int_eq(mkdir(folder, 0777), 0);
    for (int run = 0; run < RUNS; run++) {
        snprintf(path, sizeof path, "%s/%d.prof", folder, run);
        write_run(path, work, percents[run]);
    }
}

static const json_t *time_of(const json_t *diff, const char *function)
{
    const json_t *rows = json_object_get(diff, "functions");

    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(text_at(row, "name"), function) == 0)
            return json_object_get(row, "time");
    }
    ck_abort_msg("no row for %s", function);
    return NULL;
}

static bool is_real(const json_t *diff, const char *function)
{
    return json_is_true(json_object_get(time_of(diff, function), "real"));
}

START_TEST(a_slowdown_trips_the_gate_and_its_cause_leads)
{
    write_runs("old", usual);
    write_runs("new", (struct work){20, 15, 15, 10});
    const struct outcome gate = shell("sampler diff --fail-slower 10 old new");
    const json_t *diff = shell_json("sampler diff --json old new");

    ck_assert_int_eq(gate.status, 3);
    ck_assert_ptr_eq(strstr(gate.out, "Slower by 20%"), gate.out);
    assert_contains(shell_output("sampler diff old new | grep -m1 ' real '"), "parse");
    ck_assert_int_eq(shell("sampler diff --fail-slower 25 old new").status, 0);
    ck_assert_double_eq_tol(number_at(time_of(diff, "parse"), "before_seconds"), 0.404, 0.001);
    ck_assert_double_eq_tol(number_at(time_of(diff, "parse"), "after_seconds"), 0.808, 0.001);
    ck_assert(is_real(diff, "parse") && !is_real(diff, "sort") && !is_real(diff, "load"));
}
END_TEST

START_TEST(a_speed_up_passes_although_the_other_shares_grew)
{
    write_runs("old", usual);
    write_runs("new", (struct work){10, 0, 15, 10});
    const json_t *diff = shell_json("sampler diff --json --fail-slower 0 old new");

    assert_contains(shell_output("sampler diff old new | head -1"), "Faster by 30%");
    ck_assert(is_real(diff, "sort") && !is_real(diff, "solve"));
    ck_assert_int_eq(shell("sampler diff --fail-above 5 old new").status, 3);
}
END_TEST

START_TEST(focus_gates_one_function)
{
    write_runs("old", usual);
    write_runs("new", (struct work){15, 10, 15, 10});
    ck_assert_int_eq(shell("sampler diff --fail-slower 10 old new").status, 0);
    ck_assert_int_eq(shell("sampler diff --fail-slower 10 --focus parse old new").status, 3);
    ck_assert_int_eq(shell("sampler diff --fail-slower 10 --focus solve old new").status, 0);
    ck_assert_int_eq(shell("sampler diff --fail-slower 10 --focus absent old new").status, 2);
}
END_TEST

START_TEST(one_run_a_side_cannot_tell_drift_from_a_uniform_change)
{
    write_run("old", usual, 100);
    write_run("new", usual, 120);
    const struct outcome gate = shell("COLUMNS=400 sampler diff --fail-slower 10 old new");

    ck_assert_int_eq(gate.status, 3);
    assert_contains(gate.out, "not sure");
    assert_contains(gate.out, "sampler compare");
    assert_lacks(gate.out, " real ");
}
END_TEST

START_TEST(runs_may_be_pprof_or_folded_files)
{
    static const char *const formats[] = {"pprof -o $run.pb.gz", "folded -o $run.folded"};

    write_runs("old", usual);
    write_runs("new", (struct work){0, 15, 15, 10});
    shell_output("for run in */*.prof; do sampler export --format %s $run && rm $run; done",
                 formats[_i]);
    const json_t *diff = shell_json("sampler diff --json old new");
    ck_assert(is_real(diff, "parse") && !is_real(diff, "sort"));
}
END_TEST

START_TEST(the_gate_on_shares_goes_by_points)
{
    for (int run = 0; run < 2; run++) {
        struct synthetic *image = synthetic_open(run ? "after" : "before", 100);
        for (int round = 0; round < 300; round++) {
            synthetic_stack(image, "main;parse", run ? 7 : 4);
            synthetic_stack(image, run ? "main;new" : "main;old", run ? 3 : 6);
        }
        synthetic_close(image);
    }
    const struct outcome gate = shell("sampler diff before after --fail-above 29");
    ck_assert_int_eq(gate.status, 3);
    assert_contains(gate.err, "by more than --fail-above 29");
    assert_contains(shell_output("sampler diff before after --fail-above 31 | grep -m1 ' real '"),
                    "-60.0");
    assert_contains(shell_output("sampler diff before before --fail-above 0"), "No change is more");

    const json_t *rows =
        json_object_get(shell_json("sampler diff --shares --json before after"), "functions");
    ck_assert_double_eq(
        number_at(json_object_get(json_array_get(rows, 0), "total"), "change_points"), -60);
    ck_assert_int_eq(shell("sampler diff before after --to 0").status, 1);
}
END_TEST

/* Within a run of two long phases a share varies as much as it can; from run to run it does not. */
START_TEST(folders_take_their_noise_from_the_runs)
{
    shell_output("mkdir 0 1");
    for (int run = 0; run < 10; run++) {
        char path[32];
        snprintf(path, sizeof path, "%d/%d.prof", run % 2, run);
        struct synthetic *image = open_run(path);
        synthetic_stack(image, "main;load", 1000 + 3 * run + run % 2 * 400);
        synthetic_stack(image, "main;solve", 1000);
        synthetic_close(image);
    }
    ck_assert_int_eq(shell("sampler diff --fail-above 2 0/0.prof 1/1.prof").status, 0);
    ck_assert_int_eq(shell("sampler diff --fail-above 2 0 1").status, 3);
}
END_TEST

#define BUILD_JOBS(flags)                                                                          \
    "cc -O1 -D_GNU_SOURCE -I$ROOT/tests/programs $ROOT/tests/programs/workloads/jobs.c -o "        \
    "jobs " flags

START_TEST(lost_names_get_no_verdict)
{
    shell_output(BUILD_JOBS("") " && sampler record -o old.prof ./jobs 1 0.2");
    shell_output(BUILD_JOBS("-O2") " && sampler record -o new.prof ./jobs 1 0.2");
    const struct outcome gate =
        shell("COLUMNS=400 sampler diff --fail-slower 10 --focus parse old.prof new.prof");

    ck_assert_int_eq(gate.status, 1);
    assert_contains(gate.err, "which the before side lacks");
    assert_contains(shell_output("COLUMNS=400 sampler diff old.prof new.prof"),
                    "the before side has lost their names");
    ck_assert(!is_real(shell_json("sampler diff --json old.prof new.prof"), "parse"));
}
END_TEST

START_TEST(compare_takes_turns_and_keeps_the_runs_if_asked)
{
    const char *out = shell_output("sampler compare --runs 2 -o kept "
                                   "'printf A >>order; $PROGRAMS/workloads/jobs 1 0.1' "
                                   "'printf B >>order; $PROGRAMS/workloads/jobs 1 0.1'");

    assert_contains(out, "2 runs");
    ck_assert_str_eq(shell_output("cat order"), "ABBA");
    ck_assert_str_eq(shell_output("echo kept/*/*"),
                     "kept/after/run-1.prof kept/after/run-2.prof "
                     "kept/before/run-1.prof kept/before/run-2.prof\n");
}
END_TEST

START_TEST(a_run_that_fails_ends_the_series_with_its_status)
{
    const struct outcome record =
        shell("sampler record --runs 3 -o runs -- sh -c 'echo x; exit 7'");
    const struct outcome compare = shell("sampler compare true 'echo why >&2; exit 9'");

    ck_assert_int_eq(record.status, 7);
    ck_assert_str_eq(record.out, "x\n");
    ck_assert_int_eq(compare.status, 9);
    assert_contains(compare.err, "why");
    assert_contains(shell("sampler record --runs 3 true").err, "needs a folder");
}
END_TEST

START_TEST(a_new_series_is_not_mixed_with_the_last)
{
    shell_output("sampler record --runs 3 -o runs -- true && sampler record --runs 2 -o runs true");
    ck_assert_str_eq(shell_output("echo runs/*.prof"), "runs/run-1.prof runs/run-2.prof\n");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("diff");
    TCase *tests = add_case(suite, "diff");

    tcase_add_test(tests, a_slowdown_trips_the_gate_and_its_cause_leads);
    tcase_add_test(tests, a_speed_up_passes_although_the_other_shares_grew);
    tcase_add_test(tests, focus_gates_one_function);
    tcase_add_test(tests, one_run_a_side_cannot_tell_drift_from_a_uniform_change);
    tcase_add_loop_test(tests, runs_may_be_pprof_or_folded_files, 0, 2);
    tcase_add_test(tests, the_gate_on_shares_goes_by_points);
    tcase_add_test(tests, folders_take_their_noise_from_the_runs);
    tcase_add_test(tests, lost_names_get_no_verdict);
    tcase_add_test(tests, compare_takes_turns_and_keeps_the_runs_if_asked);
    tcase_add_test(tests, a_run_that_fails_ends_the_series_with_its_status);
    tcase_add_test(tests, a_new_series_is_not_mixed_with_the_last);
    return suite;
}
