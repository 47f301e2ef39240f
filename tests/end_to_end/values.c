/* Each reading command on the values of the heap and of locks. */
#include "support/events.h"
#include "support/shell.h"

#define MIB (1 << 20)

static const struct {
    const char *name, *unit;
    double total;
    const char *function, *figure;
} values[] = {
    {"alloc_space", "bytes", 12 * MIB, "churn", "12.00 MiB"},
    {"alloc_objects", "count", 6, "churn", "6 allocations"},
    {"inuse_space", "bytes", MIB, "leak", "1.00 MiB"},
    {"inuse_objects", "count", 1, "leak", "1 block"},
    {"peak_space", "bytes", 4 * MIB, "spike", "4.00 MiB"},
    {"delay", "nanoseconds", 50e6, "reader", "50 ms"},
    {"contentions", "count", 2, "reader", "2 waits"},
    {"delay_caused", "nanoseconds", 50e6, "writer", "50 ms"},
};

START_TEST(each_value_has_its_total_and_its_stacks)
{
    events_write_mix("a.prof", 1);
    const json_t *report = shell_json("sampler report --json --value %s", values[_i].name);
    const struct outcome text = shell("sampler report --value %s", values[_i].name);

    ck_assert_double_eq(number_at(report, "total"), values[_i].total);
    ck_assert_str_eq(text_at(report, "unit"), values[_i].unit);
    ck_assert_double_ge(total_percent(report, values[_i].function), 66);
    ck_assert_double_eq(total_percent(report, "compute"), 0);
    assert_contains(text.out, values[_i].figure);
    assert_contains(text.out, values[_i].function);
    ck_assert_str_eq(text.err, "");
}
END_TEST

START_TEST(with_no_value_time_comes_first_and_then_each_kind)
{
    events_write_mix("a.prof", 1);
    const char *text = shell_output("sampler report");

    for (const char *const *part =
             (const char *[]){"100 ms of CPU", "compute", "alloc_space", "churn", "inuse_space",
                              "leak", "peak_space", "spike", "delay", "reader", "delay_caused",
                              "writer", NULL};
         *part; part++) {
        assert_contains(text, *part);
        text = strstr(text, *part);
    }
    ck_assert_double_eq(number_at(shell_json("sampler report --json"), "samples"), 100);
}
END_TEST

START_TEST(a_value_that_was_not_recorded_is_an_error_with_the_way_out)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main", 10);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    const struct outcome outcome = shell("sampler report --value inuse_space");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err,
                    "a.prof has no value called inuse_space; it has cpu. Record with --heap");
    assert_contains(shell("sampler html --value delay").err, "Record with --locks");
}
END_TEST

START_TEST(each_command_gives_each_value)
{
    static const char *const commands[] = {
        "report --flat",
        "report --tree",
        "report --by thread",
        "report --by process --tree",
        "report --callees main",
        "report --thread 100 --process program --ignore compute --hide xmalloc",
        "samples",
        "export --format folded",
        "export --format svg",
        "export --format cpuprofile"};
    const char *value = values[_i].name;

    events_write_mix("a.prof", 1);
    for (int i = 0; i < COUNT(commands); i++) {
        const struct outcome outcome = shell("sampler %s --value %s", commands[i], value);
        ck_assert_str_eq(outcome.err, "");
        assert_contains(outcome.out, i == 2 ? "100.0%" : values[_i].function);
    }
    shell_output("sampler pack -o a.pack && sampler export --value %s -o a.pb.gz", value);
    ck_assert_double_eq(
        number_at(shell_json("sampler report --json --value %s a.pack", value), "total"),
        values[_i].total);
    ck_assert_double_eq(number_at(shell_json("sampler report --json a.pb.gz"), "total"),
                        values[_i].total);
}
END_TEST

START_TEST(folded_stacks_count_bytes_and_microseconds)
{
    events_write_mix("a.prof", 1);
    ck_assert_str_eq(shell_output("sampler export --format folded --value inuse_space"),
                     "main;leak 1048576\n");
    ck_assert_str_eq(shell_output("sampler export --format folded --value delay"),
                     "main;reader 50000\n");
}
END_TEST

START_TEST(the_callers_of_allocators_have_the_bytes_as_their_own)
{
    struct synthetic *image = events_open("a.prof", 100, 0);

    events_allocate(image, "make;operator new[](unsigned long);operator new(unsigned long)", 1,
                    100);
    events_allocate(
        image,
        "make;std::__new_allocator<int>::allocate(unsigned long);operator new(unsigned long)", 2,
        20);
    events_allocate(image, "make;alloc::alloc::exchange_malloc;__rust_alloc", 3, 3);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    ck_assert_str_eq(shell_output("sampler export --format folded --value alloc_space"),
                     "make 123\n");
}
END_TEST

START_TEST(a_diff_says_more_or_less_and_gates_on_it)
{
    events_write_mix("a.prof", 1);
    events_write_mix("b.prof", 2);
    const struct outcome more =
        shell("sampler diff --value inuse_space --fail-slower 50 a.prof b.prof");

    ck_assert_int_eq(more.status, 3);
    assert_contains(more.out, "More by 100%");
    assert_contains(more.out, "real    leak");
    assert_contains(more.err, "inuse_space grew by 100.0%");
    assert_contains(shell_output("sampler diff --value delay --fail-slower 0 b.prof a.prof"),
                    "Less by 50%");
    shell_output("sampler diff --value inuse_space --fail-slower 150 a.prof b.prof");
}
END_TEST

static void write_sampled_leak(const char *path, uint64_t samples)
{
    struct synthetic *image = events_open(path, 100, 0);

    image->process.heap_period = MIB;
    for (uint64_t block = 1; block <= samples; block++)
        synthetic_event(
            image, "main;leak",
            (struct event_record){EVENT_ALLOCATION, .block = block, .amount = 64, .period = MIB});
    synthetic_end(image, ENDED_BY_EXIT, 0);
}

static const struct {
    uint64_t before, after;
    int status;
} leaks[] = {{100, 115, 0}, {100, 150, 3}, {0, 0, 0}, {0, 1, 0}, {0, 30, 3}, {30, 0, 0}};

START_TEST(a_gate_on_bytes_trips_only_beyond_chance)
{
    write_sampled_leak("a.prof", leaks[_i].before);
    write_sampled_leak("b.prof", leaks[_i].after);
    ck_assert_int_eq(shell("sampler diff --value inuse_space --fail-slower 5 a.prof b.prof").status,
                     leaks[_i].status);
}
END_TEST

START_TEST(the_tutorial_finds_its_leak_and_the_fix)
{
    shell_output(
        "sed -n '/^```c$/,/^```$/{/^```/!p}' $ROOT/docs/heap.md >match.c && "
        "grep -E '^    (cc|seq|sed|sampler record .*match) ' $ROOT/docs/heap.md | bash -e");
    const char *report = shell_output("sampler report --value inuse_space leaky.prof");

    assert_contains(report, "match.c:7");
    assert_contains(report, "match.c:9");
    assert_contains(shell_output("sampler compare --runs 1 --value inuse_space './match 1.*777 "
                                 "<lines' './fixed 1.*777 <lines'"),
                    "Less by");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("values");
    TCase *tests = add_case(suite, "values");

    tcase_add_loop_test(tests, each_value_has_its_total_and_its_stacks, 0, COUNT(values));
    tcase_add_test(tests, with_no_value_time_comes_first_and_then_each_kind);
    tcase_add_test(tests, a_value_that_was_not_recorded_is_an_error_with_the_way_out);
    tcase_add_loop_test(tests, each_command_gives_each_value, 0, COUNT(values));
    tcase_add_test(tests, folded_stacks_count_bytes_and_microseconds);
    tcase_add_test(tests, the_callers_of_allocators_have_the_bytes_as_their_own);
    tcase_add_test(tests, a_diff_says_more_or_less_and_gates_on_it);
    tcase_add_loop_test(tests, a_gate_on_bytes_trips_only_beyond_chance, 0, COUNT(leaks));
    tcase_add_test(tests, the_tutorial_finds_its_leak_and_the_fix);
    return suite;
}
