/* Filters, splits and the other views, on profiles whose contents are known. */
#include "support/shell.h"
#include "support/synthetic.h"

static void name_thread(struct synthetic *image, uint32_t tid, const char *name)
{
    image->sample.tid = tid;
    synthetic_add(image, (struct record){RECORD_THREAD, .thread = {tid, bytes_of_text(name)}});
}

#define set_labels(image, id, pairs)                                                               \
    ((image)->sample.labels = (id),                                                                \
     synthetic_add(image, (struct record){RECORD_LABELS, .labels = {id, {pairs, sizeof(pairs)}}}))

/* A second on one host, in three stretches, and half a second on another. */
static void write_service(void)
{
    shell_output("mkdir runs");
    struct synthetic *server = synthetic_open("runs/server.prof", 100);
    struct synthetic *batch = synthetic_open("runs/batch.prof", 200);

    server->process.program = bytes_of_text("server");
    name_thread(server, 100, "acceptor");
    synthetic_stack(server, "main;accept", 100);
    name_thread(server, 101, "worker-1");
    set_labels(server, 1, "route\0/a\0user\0ann");
    synthetic_stack(server, "work;parse;parse;parse;copy", 300);
    name_thread(server, 102, "worker-2");
    set_labels(server, 2, "user\0ann\0route\0/b");
    synthetic_stack(server, "work;render;copy", 600);
    synthetic_end(server, ENDED_BY_SIGNAL, 15);

    batch->process.host = bytes_of_text("far");
    batch->process.program = bytes_of_text("batch");
    name_thread(batch, 200, "batch");
    synthetic_stack(batch, "main;sort", 500);
    synthetic_end(batch, ENDED_BY_EXIT, 3);
}

static const struct {
    const char *options;
    int samples;
} filters[] = {
    {"", 1500},
    {"--thread acceptor", 100},
    {"--thread 101", 300},
    {"--thread 'worker*'", 900},
    {"--thread batch --thread 100", 600},
    {"--process server", 1000},
    {"--process 200", 500},
    {"--process batch --thread acceptor", 0},
    {"--label route=/a", 300},
    {"--label route=/a --label route=/b", 900},
    {"--label user=ann --label route=/b", 600},
    {"--label route=/", 0},
    {"--focus copy", 900},
    {"--focus parse --focus sort", 800},
    {"--focus copy --ignore render", 300},
    {"--ignore main", 900},
    {"--ignore '[stopped]' --ignore '[waiting]'", 1500},
    {"--focus '[kernel]'", 0},
    {"--hide copy --hide work", 1500},
    {"--focus copy --hide copy --process server", 900},
    {"--ignore render --hide render", 900},
    {"--from 0.4005s", 700},
    {"--to 100ms", 200},
    {"--from -199.5ms", 200},
    {"--from 0 --to -0.9s --process server", 100},
    {"--from 1min", 0},
};

START_TEST(filters_keep_just_what_they_name)
{
    write_service();
    const json_t *report = shell_json("sampler report --json runs %s", filters[_i].options);
    const json_t *threads = json_object_get(report, "threads");
    double seconds = 0;

    ck_assert_double_eq(number_at(report, "samples"), filters[_i].samples);
    for (size_t i = 0; i < json_array_size(threads); i++)
        seconds += number_at(json_array_get(threads, i), "seconds");
    ck_assert_double_eq_tol(1000 * seconds, filters[_i].samples, 1e-6);
    ck_assert_int_eq(count_lines(shell_output("sampler samples runs %s", filters[_i].options)),
                     1 + filters[_i].samples);
}
END_TEST

START_TEST(process_is_chosen_by_a_title_that_it_set_late)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main;start", 10);
    synthetic_flush(image);
    image->process.title = bytes_of_text("db: checkpointer");
    image->span.cpu_ns = 100 * NS_PER_MS;
    synthetic_stack(image, "main;flush", 90);
    synthetic_close(image);
    image = synthetic_open("a.prof", 200);
    synthetic_stack(image, "main;flush", 5);
    synthetic_close(image);
    ck_assert_str_eq(
        shell_output("sampler export --format folded --process '*checkpointer' | sort"),
        "main;flush 90\nmain;start 10\n");
}
END_TEST

START_TEST(filter_that_matches_nothing_says_so)
{
    write_service();
    const struct outcome outcome = shell("sampler report runs --thread aceptor");

    assert_contains(outcome.err, "did you mean acceptor?");
    assert_contains(outcome.err, "no sample passes the filters");
}
END_TEST

static const struct {
    const char *by, *largest, *row;
    double percent;
} splits[] = {
    {"thread", "worker-2", "600 ms  worker-2 (102)  copy (100%)", 40},
    {"process", "server", "server (100)  signal 15 (SIGTERM)", 66.67},
    {"program", "server", "500 ms  batch", 66.67},
    {"host", "elsewhere", "500 ms  far", 66.67},
    {"module", "[jvm]", "1.50 s  [jvm]", 100},
    {"label:route", "(none)", "300 ms  /a", 40},
};

START_TEST(by_splits_the_whole)
{
    write_service();
    const json_t *report = shell_json("sampler report --json runs --by %s", splits[_i].by);
    const json_t *largest = json_array_get(json_object_get(report, "groups"), 0);

    ck_assert_str_eq(text_at(largest, "name"), splits[_i].largest);
    ck_assert_double_eq_tol(number_at(largest, "percent"), splits[_i].percent, 0.01);
    assert_contains(shell_output("sampler report runs --by %s", splits[_i].by), splits[_i].row);
}
END_TEST

/* The first figure and the name of each row. */
#define ROWS " | LC_ALL=C sed -En 's/^ *([0-9.]+%%).*[0-9%%]  +([-|` ]*[a-z]+).*/\\1 \\2/p'"

START_TEST(callers_and_callees_follow_the_paths)
{
    write_service();
    ck_assert_str_eq(
        shell_output("LC_ALL=C sampler report runs --callers copy" ROWS),
        "60.0% copy\n40.0% |- render\n40.0% |  `- work\n20.0% `- parse\n20.0% `- work\n");
    ck_assert_str_eq(shell_output("LC_ALL=C sampler report runs --callees parse" ROWS),
                     "20.0% parse\n20.0% `- copy\n");
    ck_assert_int_eq(count_lines(shell_output("sampler report runs --tree | grep parse")), 3);
    assert_contains(shell_output("sampler report runs --flat --by host"),
                    "far: shares of its 500 ms");
}
END_TEST

START_TEST(recursion_counts_once_in_a_total)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main;a;b;a;b;a", 6);
    synthetic_stack(image, "main;b;a", 3);
    synthetic_stack(image, "main", 1);
    synthetic_close(image);
    const json_t *report = shell_json("sampler report --json");
    ck_assert_double_eq(total_percent(report, "a"), 90);
    ck_assert_double_eq(total_percent(report, "b"), 90);
    ck_assert_double_eq(self_percent(report, "a"), 90);
}
END_TEST

START_TEST(samples_are_in_order_of_time)
{
    write_service();
    ck_assert_str_eq(shell_output("sampler samples runs --from 101ms --to 101ms | tr -s ' '"),
                     " time (s) weight tid thread frames, outermost first\n"
                     " 0.101000 1 ms 200 batch main > sort\n"
                     " 0.101000 1 ms 101 worker-1 work > parse > parse > parse > copy "
                     "{route=/a, user=ann}\n");
    shell_output("sampler samples runs | tail -n +2 | sort -sc -n -k1,1");
}
END_TEST

START_TEST(waiting_is_told_from_running)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    image->process.mode = MODE_WALL;
    synthetic_stack(image, "main;compute", 250);
    image->sample.flags = SAMPLE_OFF_CPU;
    image->sample.weight_ns = 750 * NS_PER_MS;
    synthetic_stack(image, "main;poll", 1);
    synthetic_close(image);

    const json_t *report = shell_json("sampler report --json");
    ck_assert_str_eq(text_at(report, "clock"), "wall");
    ck_assert_double_eq(number_at(report, "samples"), 1000);
    ck_assert_double_eq(number_at(report, "waiting_seconds"), 0.75);
    assert_contains(shell_output("sampler report"), "(250 ms running, 750 ms waiting)");
    assert_contains(shell_output("sampler report"), "poll [waiting]");
    ck_assert_str_eq(shell_output("sampler export --format folded --from 0.5s --to 0.6s"),
                     "main;poll;[waiting] 100\n");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("views");
    TCase *tests = add_case(suite, "views");

    tcase_add_loop_test(tests, filters_keep_just_what_they_name, 0, COUNT(filters));
    tcase_add_test(tests, process_is_chosen_by_a_title_that_it_set_late);
    tcase_add_test(tests, filter_that_matches_nothing_says_so);
    tcase_add_loop_test(tests, by_splits_the_whole, 0, COUNT(splits));
    tcase_add_test(tests, callers_and_callees_follow_the_paths);
    tcase_add_test(tests, recursion_counts_once_in_a_total);
    tcase_add_test(tests, samples_are_in_order_of_time);
    tcase_add_test(tests, waiting_is_told_from_running);
    return suite;
}
