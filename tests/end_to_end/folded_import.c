/* Folded stacks as input, as profilers write them and as people save them. */
#include <stdio.h>

#include "support/shell.h"

static const char clean[] = "main 3\nmain;parse line;naïve 🔥 12\nmain;find(int, char) 1500\n"
                            "main;work 2.5\n";

static void write_clean(void)
{
    FILE *file = fopen("clean", "w");

    ck_assert(file && fputs(clean, file) >= 0 && fclose(file) == 0);
}

/* Each turns the clean file, on its stdin, into another that means the same. */
static const char *const variants[] = {
    "cat",
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "head -c -1",
    "printf '\\xef\\xbb\\xbf'; cat",
    "sed 's/^/\\xef\\xbb\\xbf/'",
    "printf '\\xff\\xfe'; sed 's/$/\\r/' | iconv -t UTF-16LE",
    "printf '\\xfe\\xff'; iconv -t UTF-16BE",
    "echo; sed 's/$/\\n \\t/'",
    "echo '# total 99'; echo '  // by hand 1'; cat",
    "sed -E 's/ ([0-9.]+)$/\\t\\1/'",
    "sed -E 's/ ([0-9.]+)$/\\xc2\\xa0\\1/'",
    "sed -E 's/ ([0-9.]+)$/   \\1  /; s/;/ ; /g; s/^/  /'",
    "sed 's/2[.]5/2,5/; s/1500/1.5e3/; s/ 12/ 12.000/'",
    "sed 's/main 3/main 1\\nmain; 2\\nmain;never 0/'",
    "cat; printf '\\x1a'",
    "gzip",
    "head -1 clean | gzip; tail -n +2 clean | gzip",
};

START_TEST(a_saved_file_reads_as_the_clean_one)
{
    write_clean();
    const struct outcome folded =
        shell("(%s) <clean | sampler export --format folded -", variants[_i]);

    ck_assert_str_eq(folded.err, "");
    ck_assert_str_eq(folded.out, clean);
}
END_TEST

static const char *const wide_encodings[] = {"UTF-16LE", "UTF-16BE"};

/* Of two names that differ by one unit, one has a pair across the end of any block. */
START_TEST(surrogate_pairs_are_whole_across_the_converters_blocks)
{
    shell_output("(printf '%s'; printf '🔥%%.0s' {1..9000}; echo ' 1') >clean", _i % 2 ? "x" : "");
    ck_assert_int_eq(shell("(printf '\\xef\\xbb\\xbf'; cat clean) | iconv -f UTF-8 -t %s | "
                           "sampler export --format folded - | cmp - clean",
                           wide_encodings[_i / 2])
                         .status,
                     0);
}
END_TEST

static const struct {
    const char *frame, *name;
} frames[] = {
    {"_ZN1A1fEi", "A::f(int)"},
    {"__ZN1A1fEi", "A::f(int)"},
    {"_ZN1A1fEi_[k]", "A::f(int)_[k]"},
    {"_ZN1A1fEi (a.cc:3)", "A::f(int) (a.cc:3)"},
    {"libx.so`_ZN1A1fEi+0x1c", "libx.so`A::f(int)+0x1c"},
    {"libx.so!_ZN1A1fEi", "libx.so!A::f(int)"},
    {"libx.so:_ZN1A1fEi", "libx.so:A::f(int)"},
    {"[unknown] 0x1c _ZN1A1fEi", "[unknown] 0x1c A::f(int)"},
    {"f(int, _Z1fi.Frame*)", "f(int, _Z1fi.Frame*)"},
    {"_ZN3app3run17h0123456789abcdefE", "app::run"},
    {"_RNvCs1234_3app3run", "app::run"},
    {"_D3app3runFiZv", "app.run(int)"},
    {"_Zero_[j]", "_Zero_[j]"},
    {"worker 1;", "worker 1"},
};

START_TEST(a_symbol_is_demangled_and_keeps_what_is_around_it)
{
    const json_t *report =
        shell_json("echo 'main;%s 3' | sampler report --json -", frames[_i].frame);

    ck_assert_double_eq(self_percent(report, frames[_i].name), 100);
}
END_TEST

START_TEST(a_number_in_a_name_is_doubted_only_on_most_lines)
{
    ck_assert_str_eq(shell("printf 'worker 1 5\\nmain 2\\n' | sampler report -").err, "");
    assert_contains(shell("printf 'a 1 5\\nb 2 6\\nc 3' | sampler report -").err,
                    "two counts on most lines");
}
END_TEST

START_TEST(recursion_counts_once_and_files_merge)
{
    shell_output("echo 'a;b;a;b 6' >one; printf 'a;c 3\\n 1\\n' >two");
    const json_t *report = shell_json("sampler report --json one two");

    ck_assert_double_eq(number_at(report, "samples"), 10);
    ck_assert_double_eq(total_percent(report, "a"), 90);
    ck_assert_double_eq(self_percent(report, "b"), 60);
    ck_assert_double_eq(self_percent(report, "[unknown]"), 10);
}
END_TEST

START_TEST(fractional_shares_survive_pprof)
{
    const json_t *report = shell_json("printf 'a 0.25\\nb 0.75\\n' | "
                                      "sampler export --format pprof - | sampler report --json -");

    ck_assert_double_eq(self_percent(report, "a"), 25);
}
END_TEST

static const struct {
    const char *line, *flaw;
} bad_lines[] = {
    {"a;b", "does not end in a count"},
    {"a;b 12ms", "does not end in a count"},
    {"a;b nan", "does not end in a count"},
    {"a;b 0x10", "does not end in a count"},
    {"a;b 1.2.3", "does not end in a count"},
    {"a;b -4", "has a count below zero"},
    {"17", "has a count but no stack"},
    {"a;b 1e999", "has a count that is too large"},
    {"a;\\0b 1", "is not text"},
    {"a;b 1,234", "has a count whose comma"},
};

START_TEST(a_bad_line_is_skipped_and_reported_by_number)
{
    const struct outcome folded = shell("printf '# note\\r\\n\\r\\na;b 1\\r\\n%s\\r\\na;b 2\\r\\n' "
                                        "| sampler export --format folded -",
                                        bad_lines[_i].line);

    ck_assert_int_eq(folded.status, 0);
    ck_assert_str_eq(folded.out, "a;b 3\n");
    assert_contains(folded.err, "stdin: line 4 ");
    assert_contains(folded.err, bad_lines[_i].flaw);
}
END_TEST

START_TEST(many_bad_lines_get_a_few_warnings)
{
    const struct outcome report =
        shell("for i in {1..50}; do echo 'a;b 1'; echo oops; done | sampler report -");

    ck_assert_int_eq(count_lines(report.err), 11);
    assert_contains(report.err, "50 lines could not be read");
}
END_TEST

static const struct {
    const char *command, *message;
} refusals[] = {
    {"printf 'Dear reader,\\nsee chapter 3\\nof the book.\\n'", "is not a profile"},
    {"echo '# nothing yet'", "only comments and blank lines"},
    {"echo 'a;b 1' | iconv -t UTF-16LE", "save it as UTF-8, or as UTF-16 with a byte order mark"},
    {"echo 'a;b 1' | iconv -t UTF-16BE", "save it as UTF-8, or as UTF-16 with a byte order mark"},
    {"printf '\\na;b 1' | iconv -t UTF-16LE", "save it as UTF-8"},
    {"printf 'a;b 10 30\\n# note\\na;c\\t0\\t2.5\\n'", "two counts on each line"},
    {"head -c 5000 /bin/sh", "is not a profile"},
    {"printf 'f;%.0s' {0..16384}; echo ' 1'", "limit of 16384 frames in a stack, at line 1"},
    {"echo a 1; head -c 1048577 /dev/zero | tr '\\0' x; echo ' 1'", "bytes in a name, at line 2"},
    {"head -c 65M /dev/zero | tr '\\0' x", "bytes in a line"},
};

START_TEST(what_is_no_profile_or_passes_a_limit_is_refused)
{
    const struct outcome report = shell("(%s) >bad; sampler report bad", refusals[_i].command);

    ck_assert_int_eq(report.status, 1);
    assert_contains(report.err, refusals[_i].message);
    ck_assert_int_eq(count_lines(report.err), 1);
}
END_TEST

enum { SEEDS = 20 };

/* Text that starts with a line end can look like the start of a pprof file. */
START_TEST(random_stacks_come_back_from_each_format)
{
    static const char *const names[] = {"a", "b c", "2", "x<y>", "\"", "*p", "J", "é", "[kernel]"};
    uint64_t seed = (uint64_t)_i;
    FILE *file = fopen("random", "w");

    ck_assert_ptr_nonnull(file);
    for (int line = 0; line < 60; line++) {
        fputs(random_below(&seed, 2) ? "\n" : "", file);
        for (uint64_t depth = random_below(&seed, 8); depth > 0; depth--)
            fprintf(file, "%s;", names[random_below(&seed, COUNT(names))]);
        fprintf(file, "leaf%d %d\n", line, 1 + (int)random_below(&seed, 1000));
    }
    ck_assert_int_eq(fclose(file), 0);
    ck_assert_str_eq(
        shell_output(
            "sampler export --format pprof random | sampler export --format folded - | sort"),
        shell_output("grep . random | sort"));
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("folded import");
    TCase *tests = add_case(suite, "import");

    tcase_add_loop_test(tests, a_saved_file_reads_as_the_clean_one, 0, COUNT(variants));
    tcase_add_loop_test(tests, surrogate_pairs_are_whole_across_the_converters_blocks, 0,
                        2 * COUNT(wide_encodings));
    tcase_add_loop_test(tests, a_symbol_is_demangled_and_keeps_what_is_around_it, 0, COUNT(frames));
    tcase_add_test(tests, a_number_in_a_name_is_doubted_only_on_most_lines);
    tcase_add_test(tests, recursion_counts_once_and_files_merge);
    tcase_add_test(tests, fractional_shares_survive_pprof);
    tcase_add_loop_test(tests, a_bad_line_is_skipped_and_reported_by_number, 0, COUNT(bad_lines));
    tcase_add_test(tests, many_bad_lines_get_a_few_warnings);
    tcase_add_loop_test(tests, what_is_no_profile_or_passes_a_limit_is_refused, 0, COUNT(refusals));
    tcase_add_loop_test(tests, random_stacks_come_back_from_each_format, 0, SEEDS);
    return suite;
}
