/* Several users on one machine: links that one plants for another, setuid programs, and workers
 * that give up root. */
#include <unistd.h>

#include "support/profiled.h"

#define BRIEF "$STAGE/demo/split --slice 5 --seconds 0.05"
#define NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "
#define NEEDS_ROOT SKIP_UNLESS(getuid() == 0, "only root can act as two users")

/* Each makes the name after it lead into `secret`, a folder that only root can reach. */
static const char *const traps[][2] = {
    {NOBODY "ln -s secret/full trap", "trap"},
    {NOBODY "ln -s secret/empty trap", "trap"},
    {NOBODY "ln -s secret/missing trap", "trap"},
    {NOBODY "ln -s secret trap", "trap/full"},
    {NOBODY "ln -s secret/full trap; ln -s trap own", "own"},
    {NOBODY "sh -c 'mkdir home; ln -s ../secret/full home/trap'", "home/trap"},
    {"ln secret/empty trap", "trap"},
};

static const char *state_of_secrets(void)
{
    return shell_output("stat -c '%%n %%i %%s %%y' secret/*");
}

static const char *make_secrets(void)
{
    shell_output("mkdir -m 700 secret; echo precious >secret/full; touch secret/empty");
    return state_of_secrets();
}

START_TEST(the_library_writes_through_no_planted_link)
{
    NEEDS_ROOT;
    const char *before = make_secrets();
    const struct outcome run =
        shell("%s; %s SAMPLER_OUTPUT=%s " BRIEF, traps[_i][0], preloaded(0), traps[_i][1]);

    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(state_of_secrets(), before);
    if (strstr(traps[_i][0], "ln -s"))
        assert_contains(run.err, "planted");
    else /* a hard link is moved out of the way, as any file is */
        shell_output("sampler report trap");
}

START_TEST(the_reader_writes_through_no_planted_link)
{
    static const char *const commands[] = {"html", "export --format pprof", "pack"};

    NEEDS_ROOT;
    const char *before = make_secrets();
    shell_output("%s; %s " BRIEF, traps[_i][0], preloaded(0));
    for (int i = 0; i < COUNT(commands); i++) {
        const struct outcome run = shell("sampler %s -o %s test.prof", commands[i], traps[_i][1]);
        ck_assert_str_eq(state_of_secrets(), before);
        if (run.status != 0 || strstr(traps[_i][0], "ln -s"))
            assert_contains(run.err, "planted");
    }
}

START_TEST(no_folder_of_runs_is_made_or_cleared_through_a_planted_link)
{
    NEEDS_ROOT;
    make_secrets();
    shell_output("touch secret/run-1.prof; " NOBODY "ln -s secret trap");
    const char *before = state_of_secrets();

    assert_contains(shell("sampler record --runs 2 -o %s true", _i ? "trap/new" : "trap").err,
                    "planted");
    ck_assert_str_eq(state_of_secrets(), before);
}

static const char *const store_links[] = {"secret store", "../secret store/user-0"};

START_TEST(the_store_is_not_made_through_a_planted_link)
{
    NEEDS_ROOT;
    const char *before = make_secrets();
    shell_output("%s " NOBODY "ln -s %s; SAMPLER_STORE=$PWD/store sampler record -- " BRIEF,
                 _i ? "mkdir -m 777 store;" : "", store_links[_i]);
    ck_assert_str_eq(state_of_secrets(), before);
}

START_TEST(a_link_planted_at_the_old_name_is_replaced)
{
    NEEDS_ROOT;
    const char *before = make_secrets();

    shell_output(NOBODY "ln -s secret/full test.prof.old; echo first >test.prof; %s " BRIEF,
                 preloaded(0));
    ck_assert_str_eq(state_of_secrets(), before);
    ck_assert_str_eq(shell_output("cat test.prof.old"), "first\n");
}

START_TEST(rotation_goes_on_past_planted_links_and_files)
{
    NEEDS_ROOT;
    const char *before = make_secrets();

    shell_output("chmod +t .; TZ=UTC bash -c 'for second in $(seq 0 60); do "
                 "printf \"test-%%(%%Y%%m%%dT%%H%%M%%S)TZ.prof\\n\" $((EPOCHSECONDS + second)); "
                 "done' | " NOBODY "xargs -n 1 %s; %s SAMPLER_ROTATE=1s $STAGE/%s",
                 _i ? "touch" : "ln -s secret/empty", preloaded(0),
                 _i ? "demo/split --slice 5 --seconds 1.1" : "targets/descriptor_numbers 45");
    ck_assert_str_eq(state_of_secrets(), before);
    ck_assert_str_eq(shell_output("find . -type f -user 65534 -size +0"), "");
    ck_assert_int_ge(count_lines(shell_output("find . -name '*.prof' -type f -size +0")), 2);
}

START_TEST(a_users_own_links_and_roots_are_followed)
{
    const char *user = _i && getuid() == 0 ? NOBODY : "";

    shell_output("ln -s . roots; %s sh -ec 'mkdir real; ln -s real folder; ln -s $PWD/roots/folder/"
                 "../real//file own; ln -s folder/page page; ln -s loop loop; for run in 1 2; do "
                 "$STAGE/sampler record -o own -- " BRIEF
                 "; done; $STAGE/sampler html -o page own; "
                 "$STAGE/sampler pack -o page own'",
                 user);
    ck_assert_str_eq(shell_output("ls real; test -L own"), "file\nfile.old\npage\n");
    shell_output("sampler report real/file && sampler report real/file.old");
    assert_contains(shell("%s $STAGE/sampler html -o loop own", user).err, "Too many levels");
}

START_TEST(dev_stdout_and_its_kin_are_written)
{
    shell_output("%s SAMPLER_OUTPUT=/dev/stdout $STAGE/targets/exit_direct | cat >piped; "
                 "%s SAMPLER_OUTPUT=/dev/fd/5 " BRIEF " 5>test.prof",
                 preloaded(0), preloaded(0));
    ck_assert_double_gt(number_at(shell_json("sampler report --json piped"), "samples"), 0);
    ck_assert_double_gt(number_at(report_of(""), "samples"), 0);
    assert_contains(shell_output("sampler html -o /dev/stdout test.prof | cat"), "</html>");
    shell_output("sampler pack -o /dev/stdout test.prof >packed && sampler report packed");
}

START_TEST(a_setuid_program_ignores_the_settings)
{
    NEEDS_ROOT;
    shell_output("echo '#include <sampler.h>\n#include <sys/auxv.h>\n"
                 "int main(void) { return sampler_start(0) || !getauxval(AT_SECURE); }' | "
                 "cc -x c - -I$ROOT/include -L$STAGE -lsampler -Wl,-rpath,$STAGE -o raised; "
                 "chmod 4755 raised");
    const char *before = make_secrets();
    const struct outcome run =
        shell(NOBODY "env LD_PRELOAD=libsampler.so SAMPLER_OUTPUT=secret/full SAMPLER_ROTATE=1s "
                     "SAMPLER_CLOCK=wrong SAMPLER_RUN=1:1:1:1:9:$PWD/secret/empty ./raised");

    SKIP_UNLESS(run.status == 0, "setuid has no effect in this folder");
    ck_assert_str_eq(state_of_secrets(), before);
    assert_lacks(run.err, "SAMPLER_");
    ck_assert_str_eq(shell_output("ls *.prof | tr -d 0-9"), "sampler-raised-.prof\n");
}

START_TEST(no_message_lands_in_a_file_that_takes_stderrs_place)
{
    const struct outcome run = shell("%s $STAGE/targets/descriptor_taken stderr", preloaded(0));

    ck_assert_str_eq(run.out, "ok\n");
    assert_contains(run.err, "SAMPLER_CLOCK");
}

/* All at once, as they mostly sleep. The pipe ends only if no keeper holds it. */
START_TEST(workers_that_give_up_root_follow_a_rotation)
{
    static const char *const ways[] = {"plain", "thread", "exec", "chroot", "closefrom", "wall"};

    NEEDS_ROOT;
    const char *said = shell_output(
        "for way in plain thread exec chroot closefrom wall; do mkdir -m 700 $way; "
        "%s SAMPLER_OUTPUT=$way SAMPLER_ROTATE=1s SAMPLER_KEEP=2 "
        "SAMPLER_CLOCK=$([ $way = wall ] && echo wall) $STAGE/workloads/dropping $way 2>&1 & "
        "done | cat",
        preloaded(0));

    ck_assert_str_eq(said, "ok\nok\nok\nok\nok\nok\n");
    for (int i = 0; i < COUNT(ways); i++) {
        const json_t *report = shell_json("sampler report --json %s", ways[i]);
        ck_assert_str_eq(shell_output("stat -c '%%u %%a' %s/*", ways[i]), "0 600\n0 600\n");
        ck_assert_double_gt(total_percent(report, "burn_as_worker"), 0);
        ck_assert_double_eq(number_at(report, "lost_samples"), 0);
    }
}

START_TEST(a_keeper_ends_with_its_worker)
{
    NEEDS_ROOT;
    const char *keeper = shell_output("%s SAMPLER_ROTATE=1s " NOBODY
                                      "bash -c 'read -d \" \" pid </proc/$$/task/$$/children; "
                                      "grep -qx sampler-keeper /proc/$pid/comm && echo -n $pid'",
                                      preloaded(0));

    shell_output("while grep -qsv ') Z' /proc/%s/stat; do sleep 0.01; done", keeper);
}

START_TEST(a_keeper_writes_nothing_but_this_runs_chunks)
{
    NEEDS_ROOT;
    shell_output("mkdir -m 700 out; %s " BRIEF "; { printf '\\0\\0\\0\\0\\0\\0\\0\\0'; "
                 "head -c $((44 + $(od -An -tu4 -j32 -N4 test.prof))) test.prof; } >foreign; "
                 "printf '\\0\\0\\0\\0\\0\\0\\0\\0%%100s' intruder >text",
                 preloaded(0));
    shell_output(
        "%s SAMPLER_OUTPUT=out SAMPLER_ROTATE=1000s " NOBODY "bash -ec '"
        "n=$(cut -d: -f5 <<<$SAMPLER_RUN); test -S /proc/self/fd/$n; "
        "perl -e \"open S, q(>&=$n) or die; undef \\$/; syswrite S, \\$_ or die while <>\" "
        "foreign text; $STAGE/targets/exit_direct'",
        preloaded(0));
    const struct outcome read = shell("sampler report --by program out");
    assert_contains(read.out, "exit_direct");
    assert_lacks(read.out, "split");
    ck_assert_int_eq(shell("grep -r intruder out").status, 1);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("privilege");
    TCase *tests = add_profiling_case(suite, "privilege");

    tcase_add_loop_test(tests, the_library_writes_through_no_planted_link, 0, COUNT(traps));
    tcase_add_loop_test(tests, the_reader_writes_through_no_planted_link, 0, COUNT(traps));
    add_test_both_ways(tests, no_folder_of_runs_is_made_or_cleared_through_a_planted_link);
    tcase_add_loop_test(tests, the_store_is_not_made_through_a_planted_link, 0, COUNT(store_links));
    tcase_add_test(tests, a_link_planted_at_the_old_name_is_replaced);
    add_test_both_ways(tests, rotation_goes_on_past_planted_links_and_files);
    add_test_both_ways(tests, a_users_own_links_and_roots_are_followed);
    tcase_add_test(tests, dev_stdout_and_its_kin_are_written);
    tcase_add_test(tests, a_setuid_program_ignores_the_settings);
    tcase_add_test(tests, no_message_lands_in_a_file_that_takes_stderrs_place);
    tcase_add_test(tests, workers_that_give_up_root_follow_a_rotation);
    tcase_add_test(tests, a_keeper_ends_with_its_worker);
    tcase_add_test(tests, a_keeper_writes_nothing_but_this_runs_chunks);
    return suite;
}
