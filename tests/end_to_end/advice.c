/* What a report says of waiting, and that its advice is true. */
#include "support/shell.h"
#include "support/synthetic.h"

START_TEST(a_wait_is_the_programs_call_and_idle_threads_are_apart)
{
    shell_output("sampler record --clock wall -- $PROGRAMS/workloads/idle_pool");
    const char *report = shell_output("sampler report");

    assert_contains(report, "of idle time in ");
    assert_contains(report, "pthread_mutex_lock [waiting]");
    assert_contains(report, "update_table");
    assert_lacks(shell_output("sampler report | grep waiting]"), "futex");
    assert_contains(shell_output("sampler report --tree"), "await_work");
    assert_contains(shell_output("sampler report --by thread"), "spare-* (8 threads)");
    assert_contains(shell_output("sampler report --by thread --min 0"), "spare-7 (");
    assert_lacks(shell_output("sampler report --thread 'spare-*' --focus '[waiting]'"),
                 "Not shown");
}

/* The first thread's stack, the wait of a second one, and the first one's state. */
static const struct {
    const char *first, *second;
    uint8_t state;
    bool is_idle;
} pairs[] = {
    {"main;work", "serve;std::condition_variable::wait", 0, true},
    {"main;work", "tidy;std::this_thread::sleep_for", 0, true},
    {"main;work", "update;std::mutex::lock", 0, false},
    {"main;work", "fetch;std::istream::read", 0, false},
    {"main;std::istream::read", "retry;std::this_thread::sleep_for", SAMPLE_OFF_CPU, false},
    {"main;std::thread::join", "serve;std::condition_variable::wait", SAMPLE_OFF_CPU, false},
};

static void add_thread(struct synthetic *image, uint32_t tid, uint8_t state, const char *names)
{
    image->sample.tid = tid;
    image->sample.flags = state;
    synthetic_stack(image, names, 200);
}

START_TEST(only_a_wait_for_work_is_idle)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    image->process.mode = MODE_WALL;
    add_thread(image, 100, pairs[_i].state, pairs[_i].first);
    add_thread(image, 101, SAMPLE_OFF_CPU, pairs[_i].second);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    const char *report = shell_output("sampler report");

    ck_assert_msg(!strstr(report, "200 ms of idle time in 1 thread") == !pairs[_i].is_idle, "%s",
                  report);
}

START_TEST(a_program_that_waits_is_sent_to_the_wall_clock)
{
    shell_output("sampler record --clock itimer -- perl -e "
                 "'$i++ while (times)[0] < 0.05; select undef, undef, undef, 0.6'");
    const char *report = shell_output("sampler report");

    assert_contains(report, "\nMostly waiting: ");
    assert_contains(report, "--clock wall");
    assert_lacks(report, "--interval");
}

START_TEST(a_lower_interval_is_advised_only_where_it_helps)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    image->sample.clock = _i ? CLOCKED_BY_PERF : CLOCKED_BY_ITIMER;
    synthetic_stack(image, "main", 50);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    const char *report = shell_output("COLUMNS=120 sampler report");

    assert_contains(report, _i ? "Record longer, or lower --interval." : "Record longer.");
    assert_lacks(report, "Mostly waiting");
}

START_TEST(an_interpreter_that_is_not_read_is_said_to_be)
{
    shell_output("sampler record -- perl -e '$i++ while $i < 5e6'");
    const char *report = shell_output("COLUMNS=200 sampler report --json 2>&1");

    assert_contains(report, "Perl's frames are not read");
    assert_lacks(report, "dbgsym");
}

START_TEST(a_binary_that_could_not_be_opened_needs_no_perf_map)
{
    const char *flaw = "libold.so could not be opened, so stacks are truncated at its code, which "
                       "shows as generated";
    struct synthetic *image = synthetic_open("a.prof", 100);

    if (_i)
        synthetic_add(image,
                      (struct record){RECORD_NOTE, .note = {bytes_of_text(flaw), NOTE_FLAW}});
    synthetic_frames(image, &(uint64_t){frame_at(MODULE_NONE, 0x1000)}, 1, 200);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    ck_assert_int_eq(!strstr(shell("sampler report").err, "perf-PID.map"), _i);
}

START_TEST(notes_take_two_lines_at_most)
{
    struct synthetic *image = synthetic_open("a.prof", 100);
    char text[] = "fact 0 about the way in which this profile was taken";

    for (; text[5] < '6'; text[5]++)
        synthetic_add(image,
                      (struct record){RECORD_NOTE, .note = {bytes_of_text(text), NOTE_FACT}});
    synthetic_stack(image, "main", 200);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    const char *notes =
        shell_output("COLUMNS=80 sampler report | sed -n '/^note:/,/^$/p' | grep .");

    ck_assert_int_le(count_lines(notes), 2);
    assert_contains(notes, "fact 0 ");
    assert_contains(notes, "more in --json)");
    assert_contains(shell_output("sampler report --json"), "fact 5 ");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("advice");
    TCase *waiting = add_case(suite, "waiting"), *advice = add_case(suite, "advice");

    tcase_add_test(waiting, a_wait_is_the_programs_call_and_idle_threads_are_apart);
    tcase_add_loop_test(waiting, only_a_wait_for_work_is_idle, 0, COUNT(pairs));
    tcase_add_test(advice, a_program_that_waits_is_sent_to_the_wall_clock);
    add_test_both_ways(advice, a_lower_interval_is_advised_only_where_it_helps);
    tcase_add_test(advice, an_interpreter_that_is_not_read_is_said_to_be);
    add_test_both_ways(advice, a_binary_that_could_not_be_opened_needs_no_perf_map);
    tcase_add_test(advice, notes_take_two_lines_at_most);
    return suite;
}
