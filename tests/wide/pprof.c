/* pprof files, out and in, held against `go tool pprof` and against Go's own profiles. */
#include <stdio.h>
#include <stdlib.h>

#include "support/events.h"
#include "support/service.h"
#include "support/shell.h"

static const char *go_pprof(const char *arguments)
{
    ck_assert_msg(shell("command -v go").status == 0, "these tests need Go (Debian's golang-go)");
    return shell_output("HOME=$PWD TZ=UTC go tool pprof %s", arguments);
}

/* Every row of pprof's table has the shares that our report gives that name, and no name is missed.
 */
static void assert_agrees_with_go(const json_t *report, const char *file)
{
    char arguments[256];
    size_t rows = 0;

    snprintf(arguments, sizeof arguments, "-top -nodefraction=0 -symbolize=none %s", file);
    const char *table = strstr(go_pprof(arguments), "cum%\n");
    ck_assert_ptr_nonnull(table);
    for (const char *row = strchr(table, '\n') + 1; *row; row = strchr(row, '\n') + 1, rows++) {
        char self[32], total[32], name[1024];
        ck_assert_int_eq(sscanf(row, "%*s %31s %*s %*s %31s %1023[^\n]", self, total, name), 3);
        char *remark = strstr(name, " (inline)");
        remark = remark ? remark : strstr(name, " (partial-inline)");
        if (remark)
            *remark = '\0';
        ck_assert_double_eq_tol(self_percent(report, name), strtod(self, NULL), 0.1);
        ck_assert_double_eq_tol(total_percent(report, name), strtod(total, NULL), 0.1);
    }
    ck_assert_uint_gt(rows, 2);
    /* pprof has no row for samples without a stack. */
    rows += total_percent(report, "[unknown]") > 0 && !strstr(table, "[unknown]");
    ck_assert_uint_eq(rows, json_array_size(json_object_get(report, "functions")));
}

static void record_demo(void)
{
    shell_output("cp $ROOT/build/demo/split . && "
                 "sampler record -o split.prof -- ./split --slice 2 --seconds 0.5");
}

START_TEST(go_reads_the_shares_of_a_real_run)
{
    record_demo();
    shell_output("sampler export --format pprof >split.pb.gz && gzip -t split.pb.gz");
    assert_agrees_with_go(shell_json("sampler report --json"), "split.pb.gz");
}
END_TEST

START_TEST(export_has_lines_inlining_mappings_and_build_ids)
{
    record_demo();
    const char *build_id =
        shell_output("readelf -n split | sed -n 's/.*Build ID: //p' | tr -d '\n'");
    const char *place = shell_output("printf split.c:%%s $(grep -n '^METHOD(firstMethod)' "
                                     "$ROOT/demo/split.c | cut -d: -f1)");
    shell_output("sampler export --format pprof -o split.pb.gz && rm split");
    const char *raw = go_pprof("-raw split.pb.gz");

    ck_assert_uint_ge(strlen(build_id), 16);
    assert_contains(raw, build_id);
    assert_contains(raw, "/split ");
    ck_assert_str_ne(place, "split.c:");
    assert_contains(raw, place);
    assert_contains(go_pprof("-top split.pb.gz"), " seconds (inline)");
}
END_TEST

START_TEST(a_rotated_file_carries_its_start_duration_and_labels)
{
    write_service();
    const char *raw = go_pprof("-raw service.pb.gz"), *tags = go_pprof("-tags service.pb.gz");

    assert_contains(raw, "Time: 2023-11-14 22:13:20 +0000 UTC\nDuration: 1s\n");
    assert_contains(raw, "PeriodType: wall nanoseconds\nPeriod: 1000000\n");
    assert_contains(tags, "(30.00%): /a");
    assert_contains(tags, "(70.00%): /b");
    assert_contains(tags, ": worker");
    assert_agrees_with_go(shell_json("sampler report --json service.prof"), "service.pb.gz");

    shell_output("sampler export --format pprof --from 200ms --to 450ms -o part service.prof");
    assert_contains(go_pprof("-raw part"), "22:13:20.2 +0000 UTC\nDuration: 250m");
}
END_TEST

START_TEST(profiles_that_go_writes_agree_with_go)
{
    shell_output("HOME=$PWD GOCACHE=$PWD/cache go run $ROOT/tests/programs/go/profiles.go");
    assert_agrees_with_go(shell_json("sampler report --json cpu.pprof"), "cpu.pprof");
    assert_contains(shell_output("sampler report --by label:route cpu.pprof"), "/slow");

    assert_agrees_with_go(shell_json("sampler report --json heap.pprof"), "heap.pprof");
    assert_contains(shell("sampler report heap.pprof").err,
                    "measures inuse_space (bytes), not CPU");
    assert_contains(shell_output("sampler report --value alloc_space heap.pprof"),
                    "iB of alloc_space");
    shell_output("sampler export --format pprof --value alloc_space -o again heap.pprof");
    assert_contains(go_pprof("-top again"), "Type: alloc_space");
    ck_assert_str_eq(go_pprof("-top -unit=B again | grep -o '[0-9]*B total'"),
                     go_pprof("-top -unit=B -alloc_space heap.pprof | grep -o '[0-9]*B total'"));
}
END_TEST

/* In a program that is not position-independent, an offset in the file is not its address. */
START_TEST(addresses_without_names_are_named_from_the_same_build)
{
    static const char build[] = "cc -g -no-pie -Wl,--build-id $ROOT/demo/split.c -o split";

    shell_output("%s && HOME=$PWD GOCACHE=$PWD/cache go run $ROOT/tests/programs/go/nameless.go "
                 "split thirdMethod >nameless.pprof",
                 build);
    ck_assert_double_eq(
        self_percent(shell_json("sampler report --json nameless.pprof"), "thirdMethod"), 100);

    const struct outcome rebuilt = shell("%s -O1 && sampler report nameless.pprof", build);
    assert_lacks(rebuilt.out, "Method");
    assert_contains(rebuilt.err, "no symbols");
}
END_TEST

START_TEST(the_main_binary_is_the_first_mapping)
{
    shell_output("sampler record -- perl -e 'times while (times)[0] + (times)[1] < 0.2' && "
                 "sampler export --format pprof -o perl.pb.gz");
    assert_contains(go_pprof("-top perl.pb.gz"), "File: perl\n");
}
END_TEST

START_TEST(go_opens_a_heap_profile_and_a_mutex_profile)
{
    events_write_mix("a.prof", 1);
    shell_output("sampler export --value peak_space -o heap.pb.gz && sampler export --value delay "
                 "-o mutex.pb.gz");
    assert_agrees_with_go(shell_json("sampler report --json --value peak_space"), "heap.pb.gz");
    assert_agrees_with_go(shell_json("sampler report --json --value alloc_objects"),
                          "-alloc_objects heap.pb.gz");
    assert_contains(go_pprof("-top -inuse_space -unit B heap.pb.gz"), "of 1048576B total");
    assert_contains(go_pprof("-top mutex.pb.gz"), "of 50ms total");
    assert_contains(go_pprof("-top -contentions mutex.pb.gz"), "of 2 total");
    assert_contains(go_pprof("-top -sample_index delay_caused mutex.pb.gz"), "100%  writer");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("pprof and Go");
    TCase *tests = add_case(suite, "go");

    tcase_add_test(tests, go_reads_the_shares_of_a_real_run);
    tcase_add_test(tests, export_has_lines_inlining_mappings_and_build_ids);
    tcase_add_test(tests, a_rotated_file_carries_its_start_duration_and_labels);
    tcase_add_test(tests, profiles_that_go_writes_agree_with_go);
    tcase_add_test(tests, addresses_without_names_are_named_from_the_same_build);
    tcase_add_test(tests, the_main_binary_is_the_first_mapping);
    tcase_add_test(tests, go_opens_a_heap_profile_and_a_mutex_profile);
    return suite;
}
