/* Control from inside the program and from outside it, and rotation. */
#include "support/profiled.h"

#define WHEN_TWO_SECONDS_OLD                                                                       \
    UNTIL("sampler report --json . 2>&1 | grep -q 'elapsed_seconds.: *[2-9][.0-9]*,'")
#define SCENE "$STAGE/parts/controlled "
#define SPLIT "$STAGE/demo/split --slice 10 "

static const json_t *check_seen_and_unseen(void)
{
    const json_t *report = report_of("");

    ck_assert_double_ge(seconds_in(report, "seen_first"), 0.12);
    ck_assert_double_ge(seconds_in(report, "seen_second"), 0.12);
    ck_assert_double_eq(seconds_in(report, "unseen_work"), 0);
    return report;
}

static const char *const clocks[] = {"auto", "itimer", "wall"};

START_TEST(start_pause_and_stop_cover_just_what_is_between_them)
{
    ck_assert_str_eq(shell_output("SAMPLER_CLOCK=%s " SCENE "pause", clocks[_i]), "ok\n");
    ck_assert_double_ge(seconds_in(check_seen_and_unseen(), "seen_in_older_thread"), 0.12);
    ck_assert_str_eq(shell_output("ls"), "test.prof\n");
}

START_TEST(flush_saves_every_sample_from_sigkill)
{
    ck_assert_int_eq(shell(SCENE "flush").status, 137);
    ck_assert_double_ge(number_at(check_seen_and_unseen(), "seconds"), 0.37);
}

START_TEST(any_thread_may_call_anything_at_any_time)
{
    ck_assert_str_eq(
        shell_output("SAMPLER_INTERVAL=100us SAMPLER_CLOCK=%s " SCENE "meddle", clocks[_i]),
        "ok\n");
    check_seen_and_unseen();
}

START_TEST(labels_make_no_system_call)
{
    ck_assert_int_eq(shell(SCENE "labels").status, 0);
}

START_TEST(labels_filter_and_split_a_real_profile)
{
    shell_output("LD_LIBRARY_PATH=$STAGE $STAGE/demo/labels && mv labels.prof test.prof");
    const double all = number_at(report_of(""), "seconds");

    ck_assert_double_eq_tol(number_at(report_of("--label route=/search"), "seconds") / all, 0.75,
                            0.2);
    assert_contains(shell_output("sampler report --by label:route"), "/home");
}

START_TEST(a_signal_resumes_and_pauses)
{
    ck_assert_str_eq(shell_output("sampler record -o test.prof --start manual --toggle USR2 "
                                  "--clock %s " SCENE "toggle",
                                  clocks[_i]),
                     "ok\n");
    check_seen_and_unseen();
}

START_TEST(a_toggle_disturbs_no_sleep_and_outlasts_exec)
{
    shell_output("sampler record -o test.prof --start manual --toggle USR2 sh -c "
                 "'(while grep -qsv \"(perl) S\" /proc/$$/stat; do sleep 0.01; done; "
                 "kill -USR2 $$) & exec perl -e \"select(undef, undef, undef, 1) == 0 "
                 "and exec shift\" $STAGE/targets/exit_direct'");
    ck_assert_double_gt(seconds_in(report_of(""), "burn_before_exit"), 0.2);
}

START_TEST(rotation_takes_no_descriptor_number_from_other_threads)
{
    ck_assert_str_eq(
        shell_output("%s SAMPLER_ROTATE=1s $STAGE/targets/descriptor_numbers 80", preloaded(0)),
        "ok\n");
    ck_assert_int_ge(count_lines(shell_output("ls")), 2);
}

START_TEST(a_delay_leaves_the_start_out_and_cuts_no_sleep_short)
{
    ck_assert_str_eq(shell_output("sampler record -o test.prof --start 1.9s --clock %s " SCENE
                                  "delay",
                                  _i ? "wall" : "auto"),
                     "ok\n");
    check_seen_and_unseen();
}

START_TEST(writing_resumes_after_a_full_disk_and_the_gap_is_reported)
{
    shell_output(SCENE "full 2>&1 | cat");
    ck_assert_double_ge(number_at(check_seen_and_unseen(), "lost_samples"), 10);
    assert_contains(shell("sampler report").err, "lost");
}

START_TEST(rotated_files_open_alone_and_add_up)
{
    const struct outcome run =
        shell("%s SAMPLER_ROTATE=1s sh -c '" SPLIT "--seconds 2 & " SPLIT "--seconds 2; wait'",
              preloaded(AS_USER));
    const char *files = shell_output("ls test-20??????T??????Z.prof");
    double samples = 0;
    char file[64];

    ck_assert_int_ge(count_lines(files), 2);
    for (int used; sscanf(files, "%63s%n", file, &used) == 1; files += used) {
        const json_t *report = shell_json("sampler report --json %s", file);
        samples += number_at(report, "samples");
        if (number_at(report, "samples") > 100)
            ck_assert_double_gt(total_percent(report, "main"), 90);
    }
    const json_t *whole = shell_json("sampler report --json .");
    ck_assert_double_eq(number_at(whole, "samples"), samples);
    ck_assert_double_eq_tol(number_at(whole, "seconds") / run.cpu_seconds, 1, 0.03);
    ck_assert_str_eq(shell_output("sampler samples . | sort | uniq -d"), "");
    assert_lacks(shell("sampler report .").err, "damage");
}

START_TEST(keep_deletes_only_this_runs_oldest_files)
{
    shell_output(
        "for second in -5 1; do "
        "echo mine >test-$(date -u -d \"$second seconds\" +%%Y%%m%%dT%%H%%M%%SZ).prof; done; "
        "%s SAMPLER_ROTATE=1s SAMPLER_KEEP=2 " SPLIT "--seconds 4",
        preloaded(0));
    ck_assert_str_eq(shell_output("grep -lx mine * | wc -l"), "2\n");
    ck_assert_str_eq(shell_output("ls | wc -l"), "4\n");
}

START_TEST(the_last_seconds_of_a_running_service_show_without_a_warning_of_damage)
{
    const struct outcome read = shell("%s " SPLIT ">/dev/null & " WHEN_TWO_SECONDS_OLD
                                      "sampler report --json --from -1s .; kill $!; wait",
                                      preloaded(0));
    const json_t *report = json_loads(read.out, 0, NULL);

    ck_assert_double_gt(number_at(report, "seconds"), 0.05);
    ck_assert_double_le(number_at(report, "seconds"), 1.05);
    assert_lacks(read.err, "damage");
    assert_lacks(read.err, "truncated");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("control");
    TCase *tests = add_profiling_case(suite, "control");

    tcase_add_loop_test(tests, start_pause_and_stop_cover_just_what_is_between_them, 0,
                        COUNT(clocks));
    tcase_add_test(tests, flush_saves_every_sample_from_sigkill);
    tcase_add_loop_test(tests, any_thread_may_call_anything_at_any_time, 0, COUNT(clocks));
    tcase_add_test(tests, labels_make_no_system_call);
    tcase_add_test(tests, labels_filter_and_split_a_real_profile);
    tcase_add_loop_test(tests, a_signal_resumes_and_pauses, 0, COUNT(clocks));
    tcase_add_test(tests, a_toggle_disturbs_no_sleep_and_outlasts_exec);
    tcase_add_test(tests, rotation_takes_no_descriptor_number_from_other_threads);
    add_test_both_ways(tests, a_delay_leaves_the_start_out_and_cuts_no_sleep_short);
    tcase_add_test(tests, writing_resumes_after_a_full_disk_and_the_gap_is_reported);
    tcase_add_test(tests, rotated_files_open_alone_and_add_up);
    tcase_add_test(tests, keep_deletes_only_this_runs_oldest_files);
    tcase_add_test(tests, the_last_seconds_of_a_running_service_show_without_a_warning_of_damage);
    return suite;
}
