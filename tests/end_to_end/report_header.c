/* What the header says of a run: elapsed time, the states of threads, notes and titles. */
#include <stdlib.h>

#include "support/profiled.h"
#include "support/synthetic.h"

static void write_states(void)
{
    static const uint8_t states[] = {0,
                                     SAMPLE_KERNEL,
                                     SAMPLE_KERNEL | SAMPLE_PAGE_FAULT,
                                     SAMPLE_OFF_CPU,
                                     SAMPLE_OFF_CPU | SAMPLE_RUNNABLE,
                                     SAMPLE_OFF_CPU | SAMPLE_STOPPED};
    struct synthetic *image = synthetic_open("test.prof", 100);

    image->process.mode = MODE_WALL;
    for (int i = 0; i < COUNT(states); i++) {
        image->sample.flags = states[i];
        synthetic_stack(image, "main;work", 10 << i);
    }
    synthetic_end(image, ENDED_BY_EXIT, 0);
}

START_TEST(states_are_frames_that_lead_back_to_the_code)
{
    write_states();
    const char *report = shell_output("COLUMNS=200 sampler report");

    assert_contains(report,
                    "630 ms of thread time (70 ms running, 560 ms waiting, 160 ms of it runnable, "
                    "320 ms of it stopped), ");
    assert_contains(report, "), 630 ms elapsed");
    assert_contains(report, "work [page fault]");
    assert_contains(report, "work [runnable]");
    assert_contains(shell_output("sampler report --by module"), "60 ms  [kernel]");
    ck_assert_uint_eq(json_array_size(json_object_get(report_of("--by line"), "groups")), 1);
}

START_TEST(states_survive_an_export)
{
    write_states();
    shell_output("sampler export --format %s -o copy", _i ? "pprof" : "folded");
    const char *folded = shell_output("sampler export --format folded copy");

    assert_contains(folded, "main;work;[kernel];[page fault] 40\n");
    assert_contains(folded, "main;work;[stopped] 320\n");
    ck_assert_double_eq_tol(number_at(shell_json("sampler report --json copy"), "waiting_seconds"),
                            0.56, 1e-6);
}

static void write_run(uint32_t run, uint64_t start_ms, int ms)
{
    struct synthetic *image = synthetic_open("test.prof", 100 + run);

    image->header.run = run;
    image->span.start_ns = image->sample.time_ns += start_ms * NS_PER_MS;
    synthetic_stack(image, "main", ms);
    synthetic_end(image, ENDED_BY_EXIT, 0);
}

START_TEST(elapsed_time_leaves_out_the_gaps_between_runs)
{
    write_run(1, 0, 300);
    write_run(2, 100, 300);
    write_run(3, 5000, 200);
    assert_contains(shell_output("sampler report"), "800 ms of CPU, ");
    assert_contains(shell_output("sampler report"), " 600 ms elapsed");
    assert_contains(shell_output("sampler report --from 350ms --to 5.1s"), "150 ms elapsed");
    assert_contains(shell_output("sampler report --process 102"), "300 ms elapsed");
}

START_TEST(elapsed_time_includes_sleep)
{
    const char *took = shell_output("TIMEFORMAT=%%R; { time %s sleep 0.4; } 2>&1", preloaded(0));
    const double elapsed = number_at(report_of(""), "elapsed_seconds");

    ck_assert_double_ge(elapsed, 0.4);
    ck_assert_double_le(elapsed, strtod(took, NULL) + 0.001);
}

START_TEST(a_run_with_no_end_on_record_may_have_lasted_longer)
{
    shell("%s perl -e 'select undef, undef, undef, 0.2; kill KILL => $$'", preloaded(0));
    const struct outcome shown = shell("sampler report");

    assert_contains(shown.out, "at least ");
    assert_lacks(shown.err, "too short");
}

START_TEST(a_seccomp_filter_is_a_note_and_no_warning)
{
    shell_output("%s $STAGE/workloads/kernel_mix 0.4", preloaded(AS_USER | NO_PERF));
    const struct outcome shown = shell("sampler report");

    assert_contains(shown.out, "\nnote: perf events were not used");
    ck_assert_str_eq(shown.err, "");
    assert_contains(json_string_value(json_array_get(json_object_get(report_of(""), "notes"), 0)),
                    "seccomp");
}

START_TEST(a_process_is_shown_by_the_title_that_it_worked_under)
{
    shell_output("%s perl -MPOSIX -e 'if (!fork) { $0 = \"pool: busy \"; 1 while clock() < 4e5; "
                 "$0 = \"pool: idle\"; _exit 0 } wait'",
                 preloaded(0));
    const json_t *processes = json_object_get(report_of(""), "processes");

    ck_assert_str_eq(text_at(json_array_get(processes, 0), "title"), "");
    ck_assert_str_eq(text_at(json_array_get(processes, 1), "title"), "pool: busy");
    assert_contains(shell_output("sampler report --by process"), "pool: busy (");
    ck_assert_double_gt(number_at(report_of("--process 'pool: busy'"), "seconds"), 0.3);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("report header");
    TCase *known = add_case(suite, "known"), *real = add_profiling_case(suite, "real");

    tcase_add_test(known, states_are_frames_that_lead_back_to_the_code);
    add_test_both_ways(known, states_survive_an_export);
    tcase_add_test(known, elapsed_time_leaves_out_the_gaps_between_runs);
    tcase_add_test(real, elapsed_time_includes_sleep);
    tcase_add_test(real, a_run_with_no_end_on_record_may_have_lasted_longer);
    tcase_add_test(real, a_seccomp_filter_is_a_note_and_no_warning);
    tcase_add_test(real, a_process_is_shown_by_the_title_that_it_worked_under);
    return suite;
}
