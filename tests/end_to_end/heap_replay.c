/* The memory in use and the peak, through forks, execs, rotation, losses and chance. */
#include <math.h>
#include <stdlib.h>

#include "support/events.h"
#include "support/shell.h"

static void assert_stacks(const char *value, const char *options, const char *expected)
{
    ck_assert_str_eq(
        shell_output("sampler export --format folded --value %s %s | LC_ALL=C sort | xargs", value,
                     options),
        expected);
}

static struct synthetic *fork_of(const struct synthetic *parent, uint32_t pid)
{
    struct synthetic *child =
        events_open("a.prof", pid, (parent->sample.time_ns - SYNTHETIC_START_NS) / NS_PER_MS + 1);

    child->process.parent_pid = parent->process.pid;
    child->process.forked_ns = child->span.start_ns;
    return child;
}

static void end_at(struct synthetic *image, uint64_t ms, enum ending how)
{
    events_wait_until(image, ms);
    synthetic_end(image, how, 0);
}

/* Enough for the reader to drop the blocks that were freed. */
static void churn(struct synthetic *image, uint64_t blocks)
{
    for (uint64_t block = 1000; block < 1000 + blocks; block++) {
        synthetic_event(image, "churn",
                        (struct event_record){EVENT_ALLOCATION, .block = block, .amount = 1});
        synthetic_event(image, "", (struct event_record){EVENT_FREE, .block = block});
    }
}

START_TEST(a_window_gives_the_heap_at_its_end)
{
    events_write_mix("a.prof", 1);
    assert_stacks("inuse_space", "--to 250ms", "main;leak 1048576 main;spike 3145728\n");
    assert_stacks("inuse_space", "--to 150ms", "\n");
    assert_stacks("inuse_space", "--from 201.5ms --to 250ms", "main;spike 3145728\n");
    assert_stacks("peak_space", "--to 150ms", "main;churn;xmalloc 2097152\n");
    assert_stacks("peak_space", "--from 350ms", "main;leak 1048576\n");
}
END_TEST

START_TEST(an_inherited_block_counts_once_and_is_the_parents_to_free)
{
    struct synthetic *parent = events_open("a.prof", 100, 0);
    const struct event_record kept = events_allocate(parent, "kept", 1, 100),
                              freed = events_allocate(parent, "freed", 2, 20);
    struct synthetic *children[] = {fork_of(parent, 101), fork_of(parent, 102)};

    events_wait_until(parent, 200);
    events_free(parent, 2);
    churn(parent, 10000);
    end_at(parent, 300, ENDED_BY_EXIT);
    for (int i = 0; i < 2; i++) {
        synthetic_event(children[i], "kept", kept);
        synthetic_event(children[i], "freed", freed);
        events_allocate(children[i], "own", 3, 4);
        end_at(children[i], 100, ENDED_BY_EXIT);
    }
    assert_stacks("alloc_space", "--ignore churn", "freed 20 kept 100 own 8\n");
    assert_stacks("inuse_space", "", "kept 100 own 8\n");
    assert_stacks("inuse_space", "--to 50ms", "freed 20 kept 100 own 8\n");
    assert_stacks("inuse_space", "--to 150ms", "freed 20 kept 100\n");
    assert_stacks("inuse_space", "--process 101", "freed 20 kept 100 own 4\n");
    assert_stacks("peak_space", "", "freed 20 kept 100 own 8\n");
}
END_TEST

START_TEST(a_daemon_takes_over_its_parents_blocks)
{
    struct synthetic *parent = events_open("a.prof", 100, 0);
    const struct event_record kept = events_allocate(parent, "kept", 1, 100),
                              freed = events_allocate(parent, "freed", 2, 20);
    struct synthetic *child = fork_of(parent, 101);

    end_at(parent, 10, ENDED_BY_EXIT);
    synthetic_event(child, "kept", kept);
    synthetic_event(child, "freed", freed);
    events_wait_until(child, 50);
    events_free(child, 2);
    churn(child, 10000);
    end_at(child, 100, ENDED_BY_EXIT);
    assert_stacks("inuse_space", "", "kept 100\n");
}
END_TEST

START_TEST(the_peak_is_one_moment_of_all_processes_and_an_exec_frees_all)
{
    struct synthetic *first = events_open("a.prof", 100, 0),
                     *beside = events_open("a.prof", 101, 0),
                     *next = events_open("a.prof", 100, 100);

    events_allocate(first, "before_exec", 1, 50);
    end_at(first, 99, ENDED_BY_EXEC);
    events_allocate(next, "after_exec", 1, 40);
    end_at(next, 200, ENDED_BY_EXIT);
    events_wait_until(beside, 150);
    events_allocate(beside, "beside", 1, 30);
    events_free(beside, 1);
    end_at(beside, 200, ENDED_BY_EXIT);
    assert_stacks("peak_space", "", "after_exec 40 beside 30\n");
    assert_stacks("peak_space", "--process 100", "before_exec 50\n");
    assert_stacks("inuse_space", "", "after_exec 40\n");
    assert_stacks("inuse_space", "--to 50ms", "before_exec 50\n");
}
END_TEST

START_TEST(rotated_files_give_one_heap_in_any_order)
{
    struct synthetic *first = events_open("1.prof", 100, 0),
                     *second = events_open("2.prof", 100, 100);
    const struct event_record kept = events_allocate(first, "kept", 1, 100),
                              freed = events_allocate(first, "freed", 2, 20);

    second->header.image = first->header.image;
    end_at(first, 100, ENDED_BY_ROTATION);
    synthetic_event(second, "kept", kept);
    synthetic_event(second, "freed", freed);
    events_allocate(second, "late", 3, 4);
    events_wait_until(second, 150);
    events_free(second, 2);
    churn(second, 10000);
    end_at(second, 200, ENDED_BY_ROTATION);
    for (const char *const *files = (const char *[]){".", "2.prof 1.prof", "2.prof", NULL}; *files;
         files++) {
        assert_stacks("inuse_space", *files, "kept 100 late 4\n");
        assert_stacks("peak_space", *files, "freed 20 kept 100 late 4\n");
    }
    assert_stacks("inuse_space", "--to 120ms .", "freed 20 kept 100 late 4\n");
    assert_stacks("inuse_space", "1.prof", "freed 20 kept 100\n");
    assert_stacks("alloc_space", "--ignore churn 2.prof", "late 4\n");
}
END_TEST

START_TEST(a_killed_process_has_the_heap_of_its_last_chunk)
{
    struct synthetic *image = events_open("a.prof", 100, 0);

    events_allocate(image, "kept", 1, 100);
    events_allocate(image, "freed", 2, 20);
    synthetic_flush(image);
    events_free(image, 2);
    synthetic_close(image);
    assert_stacks("inuse_space", "", "kept 100\n");
}
END_TEST

enum { MISSING_CHUNK, FAILED_WRITE, TRUNCATED, LOSSES };

START_TEST(a_lost_free_is_no_leak)
{
    struct synthetic *image = events_open("a.prof", 100, 0);
    const struct event_record kept = events_allocate(image, "kept", 1, 100);

    events_allocate(image, "freed", 2, 20);
    events_wait_until(image, 100);
    synthetic_flush(image);
    image->header.sequence += _i == MISSING_CHUNK;
    image->span.unwritten_events = _i == FAILED_WRITE;
    events_wait_until(image, 200);
    synthetic_event(image, "kept", kept);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    if (_i == TRUNCATED)
        shell_output("truncate -s -5 a.prof");
    assert_stacks("inuse_space", "", _i == TRUNCATED ? "\n" : "kept 100\n");
    assert_contains(shell("sampler report --value inuse_space").err, "some frees may be lost");
    assert_stacks("inuse_space", "--to 50ms", "freed 20 kept 100\n");
    assert_stacks("peak_space", "", "freed 20 kept 100\n");
}
END_TEST

enum { PERIOD = 1 << 16, SITES = 400 };

static void allocate_by_chance(struct synthetic *image, const char *name, uint64_t block,
                               uint64_t bytes)
{
    if (drand48() < -expm1(-(double)bytes / PERIOD))
        synthetic_event(image, name,
                        (struct event_record){EVENT_ALLOCATION, .block = block, .amount = bytes,
                                              .period = PERIOD});
}

static const struct {
    uint64_t bytes, count;
} sites[] = {{64, 3000}, {4096, 1000}, {PERIOD, 30}, {3 * PERIOD, 10}};

START_TEST(margins_cover_the_truth_and_little_more)
{
    struct synthetic *image = events_open("a.prof", 100, 0);
    uint64_t block = 0;
    char name[16];

    srand48(1);
    for (int site = 0; site < SITES; site++) {
        snprintf(name, sizeof name, "site%d", site);
        for (uint64_t i = 0; i < sites[_i].count; i++)
            allocate_by_chance(image, name, ++block, sites[_i].bytes);
    }
    synthetic_end(image, ENDED_BY_EXIT, 0);
    for (int is_bytes = 0; is_bytes < 2; is_bytes++) {
        const json_t *report = shell_json("sampler report --json --min 0 --value %s",
                                          is_bytes ? "inuse_space" : "alloc_objects"),
                     *function;
        const double truth = (double)(sites[_i].count * (is_bytes ? sites[_i].bytes : 1));
        int misses = 0, near_misses = 0;
        size_t i;

        json_array_foreach(json_object_get(report, "functions"), i, function)
        {
            const double error =
                fabs(number_at(function, "total") - truth) / number_at(function, "margin");
            misses += error > 1;
            near_misses += error > 0.2;
        }
        ck_assert_int_le(misses, SITES / 20);
        ck_assert_int_ge(near_misses, SITES / 20);
        ck_assert_double_eq_tol(number_at(report, "total"), SITES * truth,
                                2.3 * number_at(report, "margin"));
    }
}
END_TEST

/* Of a level heap, the largest estimate is well above the truth. */
START_TEST(the_peaks_margin_allows_for_its_being_the_largest_of_many)
{
    enum { BYTES = PERIOD / 4, LIVE = 400, ROUNDS = 300 };
    struct synthetic *image = events_open("a.prof", 100, 0);

    srand48(_i);
    for (uint64_t block = 1; block < LIVE * ROUNDS; block++) {
        if (block > LIVE)
            synthetic_event(image, "", (struct event_record){EVENT_FREE, .block = block - LIVE});
        allocate_by_chance(image, "cache", block, BYTES);
    }
    synthetic_end(image, ENDED_BY_EXIT, 0);
    const json_t *report = shell_json("sampler report --json --value peak_space");
    ck_assert_double_eq_tol(number_at(report, "total"), LIVE * BYTES, number_at(report, "margin"));
    ck_assert_double_lt(number_at(report, "margin"), 0.6 * LIVE * BYTES);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("heap_replay");
    TCase *tests = add_case(suite, "heap_replay");

    tcase_add_test(tests, a_window_gives_the_heap_at_its_end);
    tcase_add_test(tests, an_inherited_block_counts_once_and_is_the_parents_to_free);
    tcase_add_test(tests, a_daemon_takes_over_its_parents_blocks);
    tcase_add_test(tests, the_peak_is_one_moment_of_all_processes_and_an_exec_frees_all);
    tcase_add_test(tests, rotated_files_give_one_heap_in_any_order);
    tcase_add_test(tests, a_killed_process_has_the_heap_of_its_last_chunk);
    tcase_add_loop_test(tests, a_lost_free_is_no_leak, 0, LOSSES);
    tcase_add_loop_test(tests, margins_cover_the_truth_and_little_more, 0, COUNT(sites));
    tcase_add_loop_test(tests, the_peaks_margin_allows_for_its_being_the_largest_of_many, 0, 5);
    return suite;
}
