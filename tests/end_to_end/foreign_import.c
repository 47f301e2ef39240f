/* The text of `perf script`, Chrome's .cpuprofile and Austin's stacks, and what is refused. */
#include "support/shell.h"

#define CALL_GRAPHS "$ROOT/tests/fuzz/corpus/perf_script/call-graphs"
#define EVENTS "$ROOT/tests/fuzz/corpus/perf_script/events"
#define CPUPROFILE "$ROOT/tests/fuzz/corpus/cpuprofile/timed"

static const char *const savings[] = {
    "cat",
    "sed 's/$/\\r/'",
    "head -c -1",
    "expand",
    "printf '\\xef\\xbb\\xbf'; cat",
    "printf '\\xff\\xfe'; iconv -t UTF-16LE",
    "gzip",
};

START_TEST(perf_script_gives_its_stacks_however_it_was_saved)
{
    const struct outcome folded =
        shell("(%s) <" CALL_GRAPHS " | sampler export --format folded - | cut -d';' -f2- | "
              "sed 's/ [0-9]*$//'",
              savings[_i]);

    ck_assert_str_eq(folded.err, "");
    assert_contains(folded.out, "read;[kernel];vfs_read;chacha_permute\n");
    assert_contains(folded.out, "f(int, char) const;[libc.so.6]\n");
}
END_TEST

START_TEST(perf_samples_weigh_their_periods)
{
    const json_t *report = shell_json("sampler report --json " CALL_GRAPHS);

    ck_assert_double_eq(number_at(report, "samples"), 3);
    ck_assert_double_eq_tol(number_at(report, "seconds"), 0.006, 1e-9);
    ck_assert_double_eq_tol(self_percent(report, "chacha_permute"), 50, 0.01);
    ck_assert_double_eq_tol(self_percent(report, "mix"), 16.67, 0.01);
    ck_assert_double_eq_tol(total_percent(report, "work(int)"), 16.67, 0.01);
    assert_contains(shell_output("sampler report --by thread " CALL_GRAPHS), "pool worker 1");
}
END_TEST

static const char *const headings[] = {
    "db 7 1.5: 1000 cpu-clock:",
    "db 7/7 [001] 1.5: cpu-clock:u:",
    "db 7 [001] 1.5: 1000",
    "db 7 1000 task-clock:",
    "db 7 cycles:",
    "db: 1 x 7 1.5: 9 cycles:",
    "db 7 1.5: sched:sched_switch: prev_comm=db prev_pid=7",
};

START_TEST(a_heading_may_lack_fields)
{
    const json_t *report = shell_json("printf '%s\\n\\t11ee leaf (/a)\\n\\t108d main (/a)\\n' | "
                                      "sampler report --json --thread 7 -",
                                      headings[_i]);

    ck_assert_double_eq(number_at(report, "samples"), 1);
    ck_assert_double_eq(self_percent(report, "leaf"), 100);
}
END_TEST

START_TEST(events_are_not_added_up)
{
    const struct outcome first = shell("sampler export --format folded " EVENTS);

    ck_assert_str_eq(first.out, "work 30\nrest 10\n");
    assert_contains(first.err, "--value takes its others: page-faults");
    ck_assert_int_eq(count_lines(first.err), 1);
    ck_assert_str_eq(shell_output("sampler export --format folded --value page-faults " EVENTS),
                     "touch 5\n");
    assert_contains(shell_output("sampler report --by line " EVENTS), "a.c:7");
}
END_TEST

/* In order of time, the samples start at 0, 3, 4 and 8 ms of 10. */
START_TEST(a_cpuprofiles_sample_lasts_until_the_next)
{
    const json_t *report =
        shell_json("(%s) <" CPUPROFILE " | sampler report --json -", savings[_i]);

    ck_assert_double_eq(number_at(report, "samples"), 4);
    ck_assert_double_eq_tol(number_at(report, "seconds"), 0.01, 1e-9);
    ck_assert_double_eq_tol(self_percent(report, "parse"), 70, 0.01);
    ck_assert_double_eq_tol(total_percent(report, "(anonymous)"), 80, 0.01);
    ck_assert_double_eq_tol(total_percent(report, "[waiting]"), 20, 0.01);
}
END_TEST

START_TEST(a_cpuprofile_without_samples_is_read_by_its_hit_counts)
{
    const json_t *report =
        shell_json("sed 's/\"samples\"/\"other\"/' " CPUPROFILE " | sampler report --json -");

    ck_assert_double_eq_tol(self_percent(report, "parse"), 50, 0.01);
    assert_contains(shell_output("sampler export --format cpuprofile " CPUPROFILE),
                    "\"/my app/a.js\"");
}
END_TEST

START_TEST(our_cpuprofile_reads_back_and_keeps_namesakes_apart)
{
    shell_output("sed 's|\"parse\", \"url\": \"[^\"]*|\"\", \"url\": \"b.js|' " CPUPROFILE
                 " | sampler export --format cpuprofile -o out -");
    ck_assert_str_eq(
        shell_output("grep -o '(anonymous)\", *\"scriptId[^,]*' out | sort -u | wc -l"), "2\n");
    ck_assert_double_eq_tol(number_at(shell_json("sampler report --json out"), "seconds"), 0.01,
                            1e-9);
}
END_TEST

START_TEST(austins_numbers_are_microseconds)
{
    const json_t *report = shell_json("printf '# austin: 3.6.0\\n# interval: 10000\\n# mode: cpu\\n"
                                      "\\nP7;a 10010\\nP7;b 9990\\n' | sampler report --json -");

    ck_assert_double_eq(number_at(report, "samples"), 2);
    ck_assert_double_eq_tol(number_at(report, "seconds"), 0.02, 1e-9);
}
END_TEST

static const struct {
    const char *writer, *message;
} refusals[] = {
    {"printf 'PERFILE2h\\0\\0\\0'", "perf script -i 'my file' | sampler report -"},
    {"printf 'FLR\\0\\0\\2\\0\\1'", "jfrconv"},
    {"cat /bin/true", "sampler record -- 'my file'"},
    {"printf '#!/bin/sh\\nsleep 1\\n'", "a script"},
    {"printf '# callgrind format\\n+1 3\\n'", "callgrind"},
    {"printf 'version: 1\\nevents: Ir\\nfn=main\\n+1 3\\n-3 4\\n' | gzip", "callgrind"},
    {"echo '{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\"}'", "speedscope"},
    {"echo '{\"shared\": {}, \"profiles\": []}'", "speedscope"},
    {"echo '{\"traceEvents\": []}'", "Chrome trace"},
    {"echo '{\"a\": 1}'", "it is JSON"},
    {"head -c 200 " CPUPROFILE, "at line 3"},
    {"sed 's/\\[5, 9\\]/[9]/; s/\"hitCount\": 2/\"children\": [5]/' " CPUPROFILE, "its own caller"},
    {"sed 's/\\[7, 7/[8, 7/' " CPUPROFILE, "a sample has no node"},
};

START_TEST(what_cannot_be_read_is_refused_by_name)
{
    const struct outcome outcome =
        shell("%s >'my file'; sampler report 'my file'", refusals[_i].writer);

    assert_contains(outcome.err, refusals[_i].message);
    ck_assert_int_eq(outcome.status, 1);
    ck_assert_str_eq(outcome.out, "");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("foreign_import");
    TCase *tests = add_case(suite, "foreign_import");

    tcase_add_loop_test(tests, perf_script_gives_its_stacks_however_it_was_saved, 0,
                        COUNT(savings));
    tcase_add_test(tests, perf_samples_weigh_their_periods);
    tcase_add_loop_test(tests, a_heading_may_lack_fields, 0, COUNT(headings));
    tcase_add_test(tests, events_are_not_added_up);
    tcase_add_loop_test(tests, a_cpuprofiles_sample_lasts_until_the_next, 0, COUNT(savings));
    tcase_add_test(tests, a_cpuprofile_without_samples_is_read_by_its_hit_counts);
    tcase_add_test(tests, our_cpuprofile_reads_back_and_keeps_namesakes_apart);
    tcase_add_test(tests, austins_numbers_are_microseconds);
    tcase_add_loop_test(tests, what_cannot_be_read_is_refused_by_name, 0, COUNT(refusals));
    return suite;
}
