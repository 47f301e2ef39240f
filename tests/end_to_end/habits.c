/* What users of perf and pprof type. */
#include "support/shell.h"
#include "support/synthetic.h"

static void write_profile(void)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main;parse;malloc", 60);
    synthetic_stack(image, "main;parse", 10);
    synthetic_stack(image, "main;free", 30);
    synthetic_close(image);
}

static const struct {
    const char *theirs, *ours;
} synonyms[] = {
    {"report --stdio -g -i a.prof", "report a.prof"},
    {"report --input=a.prof --sort dso", "report --by module"},
    {"report -ia.prof -top", "report --flat"},
    {"report --top a.prof --percent-limit 50", "report --flat --min 50"},
    {"report --top 2", "report --flat | head -n -2"},
    {"report -nodecount=1 -top", "report --flat | head -n -3"},
    {"report -cum", "report --flat --sort total"},
    {"report --sort total --top 2 | tail -2 | grep -oE 'main|parse'",
     "record -o x printf 'main\\nparse\\n'"},
    {"report --top 1 --json | grep -c self_percent", "record -o x echo 1"},
    {"report --top 1 --by line", "report --by line | head -n -2"},
    {"export -o out.pb.gz && cat out.pb.gz", "export --format pprof"},
    {"export -o out.folded && cat out.folded", "export --format folded"},
    {"export -o out.cpuprofile && cat out.cpuprofile", "export --format cpuprofile"},
    {"export -o OUT.SVG && cat OUT.SVG", "export --format svg"},
    {"export --format folded -o out.svg && cat out.svg", "export --format folded"},
    {"annotate -i a.prof mian 2>&1 | cat", "annotate mian a.prof 2>&1 | cat"},
    {"record -g -F 99 -o x printenv SAMPLER_INTERVAL", "record -o x echo 99Hz"},
    {"record -F99 --call-graph dwarf -e cpu-clock -o x -- printenv SAMPLER_INTERVAL",
     "record -o x echo 99Hz"},
    {"record -o x echo -g -F", "record -o x -- echo -g -F"},
};

START_TEST(their_spelling_gives_what_ours_does)
{
    write_profile();
    shell_output("set +o pipefail; (sampler %s) >theirs && (sampler %s) >ours && test -s ours && "
                 "cmp theirs ours",
                 synonyms[_i].theirs, synonyms[_i].ours);
}
END_TEST

static const struct {
    const char *arguments, *message;
} advice[] = {
    {"report --focus 'malloc|free'", "--focus malloc --focus free"},
    {"report --callers '^mal.*'", "* stands for any text"},
    {"report -list=main", "sampler annotate"},
    {"report --top 0", "a whole number from 1"},
    {"report --sort comm,dso", "--by thread"},
    {"report --tree --top 3", "--min"},
    {"report -i", "needs a value"},
    {"report -flat", "did you mean --flat?"},
    {"record -a true", "-p PID"},
    {"record -ag true", "-p PID"},
    {"record -F max true", "--interval"},
    {"record -e cache-misses true", "no hardware event"},
    {"script", "sampler samples"},
    {"export -o x.html", "sampler html"},
    {"export -o x.folded.gz", "needs --format"},
};

START_TEST(the_error_gives_our_way)
{
    write_profile();
    const struct outcome outcome = shell("sampler %s", advice[_i].arguments);

    assert_contains(outcome.err, advice[_i].message);
    ck_assert_int_eq(outcome.status, 2);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("habits");
    TCase *tests = add_case(suite, "habits");

    tcase_add_loop_test(tests, their_spelling_gives_what_ours_does, 0, COUNT(synonyms));
    tcase_add_loop_test(tests, the_error_gives_our_way, 0, COUNT(advice));
    return suite;
}
