/* pprof files, out and in again. tests/wide holds them against Go. */
#include "support/service.h"
#include "support/shell.h"
#include "support/synthetic.h"

static void record_demo(void)
{
    shell_output("cp $ROOT/build/demo/split . && "
                 "sampler record -o split.prof -- ./split --slice 2 --seconds 0.5");
}

START_TEST(export_reads_the_same_without_the_binaries)
{
    static const char shares[] =
        "report --json --tree $file | sed -n '/\"functions\"/,$p' | "
        "grep -o '\"name\".*\"total_percent\": [0-9.]*\\|\"inlined.*' | sort";

    record_demo();
    const char *before = shell_output("file=split.prof; sampler %s", shares);
    shell_output("sampler export --format pprof -o split.pb.gz && rm split split.prof");
    assert_contains(before, "\"firstMethod\", \"module\": \"split\"");
    ck_assert_str_eq(shell_output("file=split.pb.gz; sampler %s", shares), before);
    ck_assert_str_eq(shell_output("file=-; gunzip <split.pb.gz | sampler %s", shares), before);
}
END_TEST

START_TEST(threads_labels_and_waiting_come_back)
{
    write_service();
    const json_t *report = shell_json("sampler report --json --thread worker service.pb.gz");

    ck_assert_str_eq(text_at(report, "clock"), "wall");
    ck_assert_double_eq(number_at(report, "seconds"), 0.7);
    ck_assert_double_eq(number_at(report, "waiting_seconds"), 0.5);
    ck_assert_double_eq(number_at(report, "start_time"), 1700000000);
    report = shell_json("sampler report --json --process 100 --label route=/a service.pb.gz");
    ck_assert_double_eq(number_at(report, "samples"), 300);
    assert_contains(shell_output("sampler report --by host service.pb.gz"), "elsewhere");
}
END_TEST

START_TEST(what_a_filter_drops_is_not_in_the_export)
{
    write_service();
    const char *words = shell_output("sampler export --format pprof --thread worker service.prof | "
                                     "gunzip | tr -c '[:print:]' ' '");

    assert_contains(words, "render");
    assert_lacks(words, "parse");
}
END_TEST

START_TEST(notes_and_hidden_code_come_back)
{
    struct synthetic *image = synthetic_open("tick.prof", 100);

    image->sample.clock = CLOCKED_BY_TIMER;
    image->sample.weight_ns = 4 * NS_PER_MS;
    synthetic_stack(image, "work", 50);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    shell_output("sampler export --format pprof --hide work -o tick.pb.gz tick.prof");
    assert_contains(shell_output("sampler report tick.pb.gz"), "note: the clock was coarser");
    assert_contains(shell_output("sampler html -o - tick.pb.gz | grep -o '\\[hidden][^]]*'"),
                    "marker");
}
END_TEST

START_TEST(warnings_travel_with_the_export)
{
    write_service();
    shell_output("(cat service.prof; head -c 40 service.prof) >cut.prof && "
                 "sampler export --format pprof -o cut.pb.gz cut.prof");
    assert_contains(shell("sampler report cut.pb.gz").err, "cut.prof is truncated");
}
END_TEST

/* By hand: a sample in the function _Z4growi, with 3 MiB of alloc_space and no inuse_space. */
static void write_heap(void)
{
    shell_output("printf '\\n\\4\\10\\1\\20\\3\\n\\4\\10\\2\\20\\3' >heap && "      /* the types */
                 "printf '\\22\\11\\10\\1\\20\\200\\200\\300\\1\\20\\0' >>heap && " /* sample */
                 "printf '\\42\\6\\10\\1\\42\\2\\10\\1\\52\\4\\10\\1\\20\\4' >>heap && " /* code */
                 "printf '\\62\\0\\62\\13alloc_space\\62\\13inuse_space' >>heap && "
                 "printf '\\62\\5bytes\\62\\10_Z4growi\\110\\1\\120\\1' >>heap"); /* times */
}

START_TEST(a_heap_profile_has_its_own_unit_and_offers_its_other_values)
{
    write_heap();
    const struct outcome empty = shell("sampler report heap");
    const struct outcome chosen = shell("sampler report --value alloc_space heap");

    assert_contains(empty.err, "--value takes its others: alloc_space");
    assert_contains(empty.err, "has no inuse_space");
    ck_assert_str_eq(chosen.err, "");
    assert_contains(chosen.out, "heap: 3.00 MiB of alloc_space");

    const json_t *again = shell_json(
        "sampler export --format pprof --value alloc_space heap | sampler report --json -");
    ck_assert_str_eq(text_at(again, "value"), "alloc_space");
    ck_assert_str_eq(text_at(again, "unit"), "bytes");
    ck_assert_double_eq(number_at(again, "total"), 3 << 20);
    ck_assert_double_eq(number_at(again, "samples"), 1);
    ck_assert_double_eq(number_at(again, "seconds"), 0);
    ck_assert_double_eq(self_percent(again, "grow(int)"), 100);
}
END_TEST

static const struct {
    const char *command, *words;
} heap_views[] = {
    {"report --by module heap", "3.00 MiB  "},
    {"samples heap", "3.00 MiB"},
    {"export --format folded heap", "grow(int) 3145728\n"},
    {"diff heap <(cat heap)", "3.00 MiB of alloc_space"},
    {"diff heap more", "More by 100%"},
};

START_TEST(each_view_gives_a_value_in_its_unit)
{
    write_heap();
    shell_output("{ cat heap; tail -c +13 heap | head -c 11; } >more");
    assert_contains(shell_output("sampler %s --value alloc_space", heap_views[_i].command),
                    heap_views[_i].words);
}
END_TEST

START_TEST(an_export_carries_no_advice_on_values_that_it_lacks)
{
    write_heap();
    assert_lacks(shell("sampler export --format pprof heap 2>&- | sampler report -").err,
                 "others: alloc_space");
}
END_TEST

START_TEST(counts_weigh_a_millisecond_beside_times_in_either_order)
{
    write_service();
    shell_output("echo 'other 1000' >counts");
    ck_assert_double_eq_tol(
        self_percent(shell_json("sampler report --json counts service.prof"), "other"), 50, 1e-6);
    ck_assert_double_eq_tol(
        self_percent(shell_json("sampler report --json service.prof counts"), "other"), 50, 1e-6);
}
END_TEST

START_TEST(a_value_that_is_missing_or_of_another_kind_is_named)
{
    write_heap();
    write_service();
    assert_contains(shell("sampler report --value space heap").err,
                    "no value called space; it has alloc_space, inuse_space");
    assert_contains(shell("sampler report --value space service.prof").err,
                    "has no value called space; it has wall");
    assert_contains(shell("sampler report service.prof heap").err, "cannot be added up");
}
END_TEST

static const struct {
    const char *command, *message;
} spoiled[] = {
    {"head -c 100 service.pb.gz", "is truncated"},
    {"gunzip <service.pb.gz | head -c -3", "is a damaged pprof file: it is truncated"},
    {"head -c -8 service.pb.gz; printf 12345678", "is damaged: incorrect data check"},
    {"gzip <service.pb.gz", "is not a profile"},
    {"gzip </dev/null", "is empty"},
    {"head -c 1M /dev/zero | gzip >part; for i in {1..300}; do cat part; done",
     "inflates to more than the limit"},
};

START_TEST(a_spoiled_file_is_refused_with_the_cause)
{
    write_service();
    const struct outcome report = shell("(%s) >bad; sampler report bad", spoiled[_i].command);

    ck_assert_int_eq(report.status, 1);
    assert_contains(report.err, spoiled[_i].message);
    ck_assert_int_eq(count_lines(report.err), 1);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("pprof");
    TCase *tests = add_case(suite, "export");

    tcase_add_test(tests, export_reads_the_same_without_the_binaries);
    tcase_add_test(tests, threads_labels_and_waiting_come_back);
    tcase_add_test(tests, what_a_filter_drops_is_not_in_the_export);
    tcase_add_test(tests, notes_and_hidden_code_come_back);
    tcase_add_test(tests, warnings_travel_with_the_export);

    tests = add_case(suite, "import");
    tcase_add_test(tests, a_heap_profile_has_its_own_unit_and_offers_its_other_values);
    tcase_add_loop_test(tests, each_view_gives_a_value_in_its_unit, 0, COUNT(heap_views));
    tcase_add_test(tests, an_export_carries_no_advice_on_values_that_it_lacks);
    tcase_add_test(tests, counts_weigh_a_millisecond_beside_times_in_either_order);
    tcase_add_test(tests, a_value_that_is_missing_or_of_another_kind_is_named);
    tcase_add_loop_test(tests, a_spoiled_file_is_refused_with_the_cause, 0, COUNT(spoiled));
    return suite;
}
