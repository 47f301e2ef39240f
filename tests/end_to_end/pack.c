/* A pack reads as its profiles did, with no binary at hand. Also what a folder of them stands for.
 */
#include <stdlib.h>

#include "support/shell.h"
#include "support/synthetic.h"

#define CC "gcc -O2 -g $ROOT/tests/programs/names/spin.c "
#define RECORD CC "-o program && sampler record -o a.prof -- ./program"
#define FOLDED "sampler export --format folded "

static const char *const views[] = {
    "report",
    "report --json",
    "report --flat --by thread",
    "report --by line",
    "report --callers inlined_loop",
    "report --json --focus old_name --process program",
    "report --json --from 20ms --to -20ms",
    "samples --lines",
    "html --source $ROOT/tests",
    "export --format folded",
    "export --format pprof",
    "export --format cpuprofile",
    "diff a.prof",
    "diff --json a.prof",
};

static void write_views(const char *operand, const char *suffix)
{
    for (int i = 0; i < COUNT(views); i++)
        shell_output("sampler %s %s >%d.%s 2>&1", views[i], operand, i, suffix);
}

static const struct {
    const char *setup, *operand;
} subjects[] = {
    {"true", "a.prof"},
    {CC "-o program -Wl,--build-id=none && sampler record -o a.prof -- ./program", "a.prof"},
    {"mkdir runs && for i in {1..5}; do sampler record -o runs/$i.prof -- ./program; done && "
     "gzip runs/5.prof",
     "runs"},
};

/* Each side of the diffs becomes a pack, under the name that it had. */
START_TEST(every_view_is_the_same_without_the_binaries)
{
    shell_output(RECORD " && %s", subjects[_i].setup);
    write_views(subjects[_i].operand, "before");
    shell_output("sampler pack -o packed %s && sampler pack -o a.pack a.prof && mv a.pack a.prof "
                 "&& rm -rf program "
                 "runs && mv packed %s",
                 subjects[_i].operand, subjects[_i].operand);
    write_views(subjects[_i].operand, "after");

    assert_contains(shell_output("cat 0.after"), "inlined_loop");
    for (int i = 0; i < COUNT(views); i++)
        shell_output("diff %d.before %d.after # %s", i, i, views[i]);
}
END_TEST

START_TEST(pack_can_be_piped_gzipped_joined_and_packed_again)
{
    shell_output(RECORD " && " CC "-DNAME=new_name -o other && "
                        "sampler record -o b.prof -- ./other");
    const char *both = shell_output(FOLDED "a.prof b.prof");
    shell_output("sampler pack a.prof >a.pack && sampler pack b.prof >b.pack && rm program other");

    ck_assert_str_eq(shell_output("cat a.pack b.pack | gzip | " FOLDED "-"), both);
    ck_assert_str_eq(shell_output("sampler pack a.pack b.pack | " FOLDED "-"), both);
    shell_output("sampler pack a.pack | cmp - a.pack");
}
END_TEST

START_TEST(lost_names_stay_lost_until_the_binary_is_found)
{
    shell_output(RECORD " && mkdir old && mv program old");
    assert_contains(shell("sampler pack -o a.pack a.prof").err, "program is missing");
    assert_contains(shell("sampler report a.pack").err, "program is missing");
    assert_contains(shell_output(FOLDED "--symbols old a.pack"), "old_name");
    assert_contains(shell_output("sampler pack --symbols old a.pack | " FOLDED "-"), "old_name");
}
END_TEST

START_TEST(symbols_improve_on_a_pack_of_a_stripped_binary)
{
    shell_output(RECORD " && mkdir full empty && cp program full && strip program && "
                        "sampler pack -o a.pack a.prof && rm program");
    assert_contains(shell_output(FOLDED "--symbols empty a.pack"), "program+0x");
    assert_lacks(shell(FOLDED "--symbols empty a.pack").err, "is missing");
    assert_contains(shell_output(FOLDED "--symbols full a.pack"), "old_name;inlined_loop");
}
END_TEST

static const struct {
    const char *spoil, *message;
} spoiled[] = {
    {"head -c -1 good", "truncated"},
    {"head -c $((8 + 1 + 1 + 9 + 1 + 7 + 4)) good", "truncated"}, /* just the first part */
    {"sed s/main/mane/ good", "a checksum is wrong"},
    {"head -c 8 good; printf '\\2'; tail -c +10 good", "a pack of version 2"},
};

START_TEST(spoiled_pack_is_refused_with_the_cause)
{
    shell_output("echo 'main 1' >a.folded && sampler pack -o good a.folded && (%s) >bad",
                 spoiled[_i].spoil);
    const struct outcome outcome = shell("sampler report bad");

    assert_contains(outcome.err, spoiled[_i].message);
    ck_assert_int_eq(outcome.status, 1);
}
END_TEST

START_TEST(failed_pack_leaves_the_old_file)
{
    shell_output("seq 5000 | sed 's/.*/main;f& 1/' >a.folded && "
                 "sampler pack -o a.pack a.folded && rm a.folded && cp a.pack copy");
    const struct outcome outcome =
        shell("trap '' XFSZ; ulimit -f 4; sampler pack -o a.pack a.pack");

    assert_contains(outcome.err, "cannot write");
    ck_assert_int_eq(outcome.status, 1);
    ck_assert_str_eq(shell_output("cmp a.pack copy && ls -A"), "a.pack\ncopy\n");
}
END_TEST

#define PPROF "sampler export --format pprof one.prof >"

/* Each run has ten samples. */
static const struct {
    const char *files, *warning;
    int runs;
} folders[] = {
    {PPROF "d/1.pb.gz; " PPROF "d/2.pprof; " FOLDED "one.prof >d/3.folded; cp one.prof d", "", 4},
    {PPROF "d/cpu.out; " FOLDED "one.prof >d/stacks.txt; echo 'Run 1; it took 2' >d/notes", "", 2},
    {"cp one.prof d; " PPROF "d/one.pb.gz", "d/one.pb.gz was left out", 1},
    {"cp one.prof d; cp one.prof d/one.prof.bak", "d/one.prof.bak looks like a profile", 1},
    {"cp one.prof d; cp /bin/true $ROOT/README.md d; sampler html one.prof >d/one.html", "", 1},
    {"cp one.prof d; " PPROF "d/two.pb.gz; sampler pack -o d/all.pack d", "", 2},
};

START_TEST(folder_stands_for_all_its_profiles_once)
{
    struct synthetic *image = synthetic_open("one.prof", 100);

    synthetic_stack(image, "main;work", 10);
    synthetic_end(image, ENDED_BY_EXIT, 0);
    shell_output("set -e; mkdir d; %s", folders[_i].files);
    const char *warnings = shell(FOLDED "d").err;

    ck_assert_double_eq(number_at(shell_json("sampler report --json d"), "samples"),
                        10 * folders[_i].runs);
    if (*folders[_i].warning)
        assert_contains(warnings, folders[_i].warning);
    else
        assert_lacks(warnings, "left out");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("pack");
    TCase *tests = add_case(suite, "pack");

    tcase_add_loop_test(tests, every_view_is_the_same_without_the_binaries, 0, COUNT(subjects));
    tcase_add_test(tests, pack_can_be_piped_gzipped_joined_and_packed_again);
    tcase_add_test(tests, lost_names_stay_lost_until_the_binary_is_found);
    tcase_add_test(tests, symbols_improve_on_a_pack_of_a_stripped_binary);
    tcase_add_loop_test(tests, spoiled_pack_is_refused_with_the_cause, 0, COUNT(spoiled));
    tcase_add_test(tests, failed_pack_leaves_the_old_file);
    tcase_add_loop_test(tests, folder_stands_for_all_its_profiles_once, 0, COUNT(folders));
    return suite;
}
