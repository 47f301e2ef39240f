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

static const char *const formats[] = {"pprof -o $run.pb.gz", "folded -o $run.folded"};

START_TEST(runs_may_be_pprof_or_folded_files)
{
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
                    "the before side has lost their symbols");
    ck_assert(!is_real(shell_json("sampler diff --json old.prof new.prof"), "parse"));
}
END_TEST

/* A run's times in milliseconds, and its ending. */
struct run {
    int cpu, elapsed;
    enum ending how;
    int code;
    const char *command;
};

static void write_timed_run(const char *folder, int number, struct run run)
{
    char path[32];

    mkdir(folder, 0777);
    snprintf(path, sizeof path, "%s/%d.prof", folder, number);
    struct synthetic *image = open_run(path);
    image->process.command = bytes_of_text(run.command ? run.command : "program");
    synthetic_stack(image, "main;work", run.cpu + run.cpu * number / 200);
    image->sample.time_ns =
        SYNTHETIC_START_NS + (uint64_t)(run.elapsed + number * 7 % 5) * NS_PER_MS;
    synthetic_end(image, run.how, (uint64_t)run.code);
}

#define PLAIN                                                                                      \
    {                                                                                              \
        .cpu = 400, .elapsed = 600                                                                 \
    }

/* Five runs a side, of which the last one after may differ. */
static const struct {
    struct run before, after, last;
    const char *options, *words;
    int status;
} verdicts[] = {
    {PLAIN, PLAIN, .words = "No clear change"},
    {PLAIN, {.cpu = 400, .elapsed = 720}, .words = "Slower by 20%", .status = 3},
    {PLAIN, {.cpu = 400, .elapsed = 720}, .options = "--on cpu", .words = "No clear change"},
    {PLAIN, {.cpu = 400, .elapsed = 720}, .options = "--focus work", .words = "No clear change"},
    {PLAIN, {.cpu = 480, .elapsed = 600}, .words = "Slower by 20%", .status = 3},
    {PLAIN, {.cpu = 480, .elapsed = 612}, .words = "Slower by 20%", .status = 3},
    {PLAIN, {.cpu = 480, .elapsed = 600}, .options = "--on elapsed", .words = "No clear change"},
    {PLAIN, {.cpu = 800, .elapsed = 300}, .words = "Faster by 50%"},
    {PLAIN, {.cpu = 800, .elapsed = 300}, .options = "--on cpu", .words = "Slower", .status = 3},
    {PLAIN, {.cpu = 200, .elapsed = 900}, .words = "Slower by 50%", .status = 3},
    {{.elapsed = 500}, {.elapsed = 600}, .words = "Slower by 20%", .status = 3},
    {PLAIN, PLAIN, {.cpu = 800, .elapsed = 1200}, .words = "No verdict", .status = 1},
    {PLAIN, {.cpu = 480, .elapsed = 720}, {.cpu = 900, .elapsed = 1300}, "", "Slower by 20%", 3},
    {PLAIN, PLAIN, {40, 60, ENDED_BY_SIGNAL, 15, NULL}, "", "No verdict", 1},
    {PLAIN, PLAIN, {40, 60, ENDED_BY_SIGNAL, 15, NULL}, "-i", "No verdict", 1},
    {PLAIN, PLAIN, {400, 600, ENDED_BY_ROTATION, 0, NULL}, "", "No verdict", 1},
    {PLAIN, PLAIN, {400, 600, ENDED_BY_EXIT, 0, "program other"}, "", "No verdict", 1},
    {PLAIN, {40, 60, ENDED_BY_EXIT, 2, NULL}, .words = "No verdict", .status = 1},
    {PLAIN, {40, 60, ENDED_BY_EXIT, 2, NULL}, .options = "--ignore-failure", .words = "Faster"},
    {PLAIN, {40, 60, ENDED_BY_EXEC, 0, NULL}, .words = "No verdict", .status = 1},
    {{400, 600, ENDED_BY_SIGNAL, 2, NULL},
     {400, 600, ENDED_BY_SIGNAL, 2, NULL},
     .words = "No verdict",
     .status = 1},
    {{400, 600, ENDED_BY_LEAVING, 0, NULL},
     {200, 300, ENDED_BY_LEAVING, 0, NULL},
     .words = "No verdict",
     .status = 1},
    {{400, 600, ENDED_BY_LEAVING, 0, NULL},
     {480, 600, ENDED_BY_LEAVING, 0, NULL},
     .words = "Slower by 20%",
     .status = 3},
};

START_TEST(the_gate_follows_a_verdict_on_whole_like_runs)
{
    for (int run = 0; run < RUNS; run++) {
        const bool is_odd = run == RUNS - 1 && verdicts[_i].last.elapsed;
        write_timed_run("old", run, verdicts[_i].before);
        write_timed_run("new", run, is_odd ? verdicts[_i].last : verdicts[_i].after);
    }
    const struct outcome gate = shell("sampler diff --fail-slower 5 %s old new",
                                      verdicts[_i].options ? verdicts[_i].options : "");

    ck_assert_msg(strstr(gate.out, verdicts[_i].words) == gate.out, "%s%s", gate.out, gate.err);
    ck_assert_int_eq(gate.status, verdicts[_i].status);
}
END_TEST

START_TEST(a_side_of_mixed_clocks_gets_no_verdict)
{
    write_runs("old", usual);
    write_runs("new", usual);
    shell_output("echo 'main;run 10' | tee old/a.folded >new/a.folded");
    ck_assert_int_eq(shell("sampler diff --fail-slower 5 old new").status, 1);
    ck_assert_int_eq(shell("sampler diff --fail-above 5 old new").status, 1);
}
END_TEST

/* Eight waits of 100 ms, by so many threads. */
static void write_waits(const char *folder, int number, int threads)
{
    char path[32];

    mkdir(folder, 0777);
    snprintf(path, sizeof path, "%s/%d.prof", folder, number);
    struct synthetic *image = open_run(path);
    image->process.mode = MODE_WALL;
    image->sample.flags = SAMPLE_OFF_CPU;
    for (int thread = 0; thread < threads; thread++) {
        image->sample.tid++;
        image->sample.time_ns = SYNTHETIC_START_NS;
        synthetic_stack(image, "start;fetch", 800 / threads + number);
    }
    synthetic_end(image, ENDED_BY_EXIT, 0);
}

START_TEST(the_wall_clock_is_judged_by_elapsed_time_and_names_what_waits)
{
    for (int run = 0; run < RUNS; run++) {
        write_waits("together", run, 8);
        write_waits("in-turn", run, 1);
    }
    const struct outcome gate = shell("sampler diff --fail-slower 5 together in-turn");

    ck_assert_int_eq(gate.status, 3);
    assert_contains(gate.out, "waits longer in fetch: 102 ms");
    assert_contains(shell_output("sampler diff --fail-slower 0 in-turn together"), "Faster by 87%");
}
END_TEST

/* Two frames before, the same two after, and the name of the one that then takes ten times more. */
static const struct {
    const char *before[2], *after[2], *shown;
} namesakes[] = {
    {{"load (a.py:3)", "load (b.py:3)"}, {"load (a.py:5)", "load (b.py:9)"}, "load (a.py)"},
    {{"load (/x/a/io.py:3)", "load (/x/b/io.py:3)"},
     {"load (/y/z/a/io.py:3)", "load (/y/z/b/io.py:3)"},
     "load (a/io.py)"},
    {{"load - a.rb:3", "load - b.rb:3"}, {"load - a.rb:4", "load - b.rb:4"}, "load (a.rb)"},
    {{"a.py:load:3", "b.py:load:3"}, {"a.py:load:4", "b.py:load:4"}, "load (a.py)"},
    {{"A.load:3", "B.load:3"}, {"A.load:4", "B.load:4"}, "A.load"},
    {{"<lambda> (a.py:10)", "<lambda> (a.py:12)"},
     {"<lambda> (a.py:12)", "<lambda> (a.py:14)"},
     "<lambda> (a.py:12)"},
    {{"get /x/a.js:10:1", "get /x/a.js:20:1"},
     {"get /y/a.js:20:1", "get /y/a.js:30:1"},
     "get (a.js:20)"},
    {{"(anonymous a.js:10)", "(anonymous a.js:20)"},
     {"(anonymous a.js:11)", "(anonymous a.js:21)"},
     "(anonymous a.js:11)"},
};

START_TEST(namesakes_stay_apart_and_each_is_matched)
{
    const char *const *before = namesakes[_i].before, *const *after = namesakes[_i].after;

    shell_output("printf 'main;%%s 100\\nmain;%%s 1000\\nmain;rest 999' '%s' '%s' >old", before[0],
                 before[1]);
    shell_output("printf 'main;%%s 1000\\nmain;%%s 100\\nmain;rest 999' '%s' '%s' >new", after[0],
                 after[1]);
    assert_contains(shell_output("sampler diff old new | grep ' 100 *1,000 .* real '"),
                    namesakes[_i].shown);
    ck_assert_uint_eq(
        json_array_size(json_object_get(shell_json("sampler diff --json old new"), "functions")),
        4);
}
END_TEST

START_TEST(an_export_keeps_namesakes_apart)
{
    static const struct {
        const char *file;
        uint64_t line;
    } places[] = {{"a.py", 1}, {"b.py", 1}, {"b.py", 9}};
    struct synthetic *image = open_run("run.prof");

    for (int i = 0; i < COUNT(places); i++) {
        const struct method_record method = {.id = (uint64_t)i + 1,
                                             .name = bytes_of_text("<lambda>"),
                                             .file = bytes_of_text(places[i].file),
                                             .line = places[i].line};
        const uint64_t frame = frame_at(MODULE_MANAGED, method.id << FRAME_LINE_BITS);
        synthetic_add(image, (struct record){RECORD_METHOD, .method = method});
        synthetic_frames(image, &frame, 1, 10);
    }
    synthetic_close(image);
    for (const char *const *format = (const char *[]){"folded", "pprof", NULL}; *format; format++) {
        const json_t *report =
            shell_json("sampler export --format %s run.prof | sampler report --json -", *format);
        ck_assert_uint_eq(json_array_size(json_object_get(report, "functions")), COUNT(places));
    }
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
    tcase_add_loop_test(tests, runs_may_be_pprof_or_folded_files, 0, COUNT(formats));
    tcase_add_test(tests, the_gate_on_shares_goes_by_points);
    tcase_add_test(tests, folders_take_their_noise_from_the_runs);
    tcase_add_test(tests, lost_names_get_no_verdict);
    tcase_add_loop_test(tests, the_gate_follows_a_verdict_on_whole_like_runs, 0, COUNT(verdicts));
    tcase_add_test(tests, a_side_of_mixed_clocks_gets_no_verdict);
    tcase_add_test(tests, the_wall_clock_is_judged_by_elapsed_time_and_names_what_waits);
    tcase_add_loop_test(tests, namesakes_stay_apart_and_each_is_matched, 0, COUNT(namesakes));
    tcase_add_test(tests, an_export_keeps_namesakes_apart);
    return suite;
}
