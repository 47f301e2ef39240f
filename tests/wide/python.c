/* CPython's frames: in Debian's, and in the oldest and the newest that we know. With ALL_PYTHONS
 * set, in every version. */
#include <stdio.h>
#include <stdlib.h>

#include "support/runtimes.h"

#define SOURCES "$ROOT/tests/programs/python/"
#define SCENE "$PYTHON scenes.py "

enum { DEBIAN, OLDEST, NEWEST, USUAL_VERSIONS, PREVIOUS = USUAL_VERSIONS };

static const char *const versions[] = {NULL, "3.9", "3.15", "3.14", "3.10", "3.11", "3.12", "3.13"};

/* Sets $PYTHON, and returns its minor version. */
static int use(int index)
{
    const char *version = versions[index];

    setenv("PYTHON",
           version ? shell_output("folder=$($ROOT/.ci/conda-env python%s python=%s) && "
                                  "printf %%s $folder/bin/python3",
                                  version, version)
                   : "/usr/bin/python3",
           1);
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    shell_output("cp " SOURCES "scenes.py $ROOT/demo/split.py .");
    return (int)strtol(shell_output("$PYTHON -c 'import sys; print(sys.version_info[1])'"), NULL,
                       10);
}

static const char *setting(const char *name)
{
    return shell_output("$PYTHON -c 'import sysconfig; print(sysconfig.get_config_var(\"%s\"), "
                        "end=\"\")'",
                        name);
}

/* The share of the first row of `report --by line` that holds this text. */
static double percent_in_line(const char *options, const char *line)
{
    return strtod(
        shell_output("sampler report --by line %s | grep -F '%s' | head -1", options, line), NULL);
}

static long line_with(const char *text)
{
    return strtol(shell_output("grep -n '%s' scenes.py", text), NULL, 10);
}

START_TEST(offsets_are_those_of_the_versions_own_headers)
{
    use(_i);
    const struct outcome check =
        shell("cc -I$ROOT/lib -I%s " SOURCES "layout.c $ROOT/lib/signal/language/python_layout.c "
              "-o layout && ./layout",
              setting("INCLUDEPY"));

    ck_assert_msg(check.status == 0, "%s%s", check.out, check.err);
}

START_TEST(split_is_true_with_a_bare_preload)
{
    use(_i);
    const char *truth = shell_output("%s $PYTHON split.py 2 200", preloaded(FAST));
    const json_t *report = report_of("");

    ck_assert_double_le(largest_error(truth, report), 2);
    ck_assert_double_ge(share_of_whole_stacks(report), 0.99);
    ck_assert_double_le(number_at(report, "unwalked_samples"), number_at(report, "samples") / 100);
    ck_assert_double_ge(
        share_like("--from 200ms --to -100ms", "<module>;main;[a-z]*_function;spin"), 0.99);
}

START_TEST(an_ordinary_user_needs_no_perf_events_and_no_launcher_matters)
{
    use(DEBIAN);
    shell_output("$PYTHON -m venv --without-pip venv");
    shell_output("%s sh -c 'venv/bin/python split.py 1 200; true'", preloaded(AS_USER | NO_PERF));
    ck_assert_double_gt(total_percent(report_of(""), "spin"), 80);
}

START_TEST(both_languages_are_in_their_true_order)
{
    use(_i);
    shell_output("cc -O2 -shared -fPIC " SOURCES "calls_back.c -o calls_back.so");
    shell_output(RECORD SCENE "callbacks ./calls_back.so");
    ck_assert_double_ge(share_like("--focus burn",
                                   "<module>;callbacks;calls_c;.*;outer_c;.*<lambda>;"
                                   "calls_c;.*;inner_c;.*;called_back;burn"),
                        0.99);
    ck_assert_double_eq(share_like("--focus burn", "_PyEval_"), 0);
    ck_assert_double_ge(share_like("--focus burn --interpreter",
                                   "inner_c;.*;_PyEval_EvalFrameDefault;.*called_back"),
                        0.99);
}

START_TEST(frames_have_qualified_names_files_and_lines)
{
    const char *settle = use(_i) >= 11 ? "Ledger.settle" : "settle";
    char options[64], line[64];

    shell_output(RECORD "--interval 200us " SCENE "names");
    ck_assert_double_gt(total_percent(report_of(""), "größe_関数_𠀀"), 5);
    snprintf(options, sizeof options, "--focus %s", settle);
    snprintf(line, sizeof line, "scenes.py:%ld", line_with("# three quarters"));
    ck_assert_double_eq_tol(percent_in_line(options, line), 75, 10);
    snprintf(line, sizeof line, "scenes.py:%ld", line_with("# one quarter"));
    ck_assert_double_eq_tol(percent_in_line(options, line), 25, 10);
    assert_contains(shell_output("sampler annotate %s", settle), "# three quarters");

    shell_output(RECORD SCENE "far_lines");
    ck_assert_double_gt(percent_in_line("--focus far", "far.py:1003"), 90);
}

START_TEST(an_address_that_is_used_again_never_gives_a_wrong_name)
{
    use(_i);
    ck_assert_int_gt(strtol(shell_output(RECORD "--interval 100us " SCENE "reuse"), NULL, 10), 100);
    ck_assert_double_gt(share_like("", "run_even;made_even"), 0.1);
    ck_assert_double_gt(share_like("", "run_odd;made_odd"), 0.1);
    ck_assert_double_eq(share_like("", "run_even;made_odd|run_odd;made_even"), 0);
}

START_TEST(a_loop_that_is_being_entered_gives_no_wrong_stack)
{
    use(_i);
    shell_output(RECORD "--interval 100us " SCENE "entries");
    const json_t *report = report_of("");

    ck_assert_double_le(number_at(report, "unwalked_samples"), number_at(report, "samples") / 100);
    ck_assert_double_eq(share_like("--focus key", "main;<module>;entries;key[; ]"), 1);
    ck_assert_double_eq(share_like("--focus entries", "main;<module>;entries[; ]"), 1);
}

START_TEST(generators_and_coroutines_have_their_callers)
{
    use(_i);
    shell_output(RECORD SCENE "generators");
    ck_assert_double_ge(share_like("--focus numbers", "<module>;generators;relay;numbers"), 0.99);
    ck_assert_double_ge(share_like("--focus leaf", "<module>;generators;.*_run_once;.*;task;leaf"),
                        0.99);
}

START_TEST(a_subinterpreters_frames_are_under_those_that_called_it)
{
    use(_i);
    shell_output(RECORD SCENE "subinterpreter");
    ck_assert_double_ge(
        share_like("--focus inside", "main;<module>;subinterpreter;.*<module>;inside"), 0.99);
}

START_TEST(a_greenlets_stack_begins_where_it_did)
{
    use(DEBIAN);
    shell_output(RECORD SCENE "greenlets");
    ck_assert_double_eq(share_like("--focus '*serve'", "^.coroutine.;[^;]*serve[; ]"), 1);
    ck_assert_double_eq(share_of_whole_stacks(report_of("--focus '*serve'")), 1);
    ck_assert_double_ge(share_like("--focus in_child", "main;<module>;greenlets;in_child"), 0.99);
}

START_TEST(time_in_the_jits_code_is_the_functions_own)
{
    use(_i ? NEWEST : PREVIOUS);
    ck_assert_str_eq(
        shell_output("PYTHON_JIT=1 $PYTHON -c 'import sys; print(sys._jit.is_enabled())'"),
        "True\n");
    shell_output("PYTHON_JIT=1 " RECORD SCENE "arithmetic");
    ck_assert_double_ge(share_like("--focus arithmetic", "main;<module>;arithmetic [0-9]"), 0.8);
}

START_TEST(threads_have_their_python_names)
{
    use(_i);
    shell_output(RECORD SCENE "threads");
    ck_assert_double_gt(seconds_in(report_of("--thread 'a worker with a long name'"), "burn"), 0.1);
    ck_assert_double_gt(seconds_in(report_of("--thread 'renamed wörker'"), "burn"), 0.1);
}

START_TEST(children_have_their_frames_however_they_are_started)
{
    use(_i);
    shell_output(RECORD SCENE "processes");
    ck_assert_double_eq_tol(seconds_in(report_of(""), "in_child"), 0.8, 0.12);
    ck_assert_double_gt(share_like("--focus in_child", "<module>;processes;forked;in_child;burn"),
                        0.15);
}

START_TEST(waits_have_python_frames_and_one_for_the_gil_says_so)
{
    use(_i);
    shell_output(RECORD "--clock wall " SCENE "waits");
    ck_assert_double_gt(
        share_like("--thread 'a sleeper with a long name'", "run;sleeps;.*waiting] "), 0.7);
    /* It wakes every 5 ms to ask again, and on a loaded machine is then long in getting to run. */
    ck_assert_double_gt(
        share_like("--thread starved --ignore '[runnable]'", "run;wants_gil;.*waiting for the GIL"),
        0.7);
    ck_assert_double_eq(share_like("--focus usleep", "GIL"), 0);
    assert_contains(shell_output("sampler report"), "for the GIL");
}

START_TEST(a_deep_recursion_lives_and_keeps_both_its_ends)
{
    const int depth = use(_i) >= 11 ? 50000 : 5000; /* before, each call takes C stack */

    shell_output(RECORD SCENE "deep %d", depth);
    ck_assert_double_ge(
        share_like("--focus burn",
                   "main;<module>;deep;(descend;)+.frames left out.;(descend;)+burn"),
        0.99);
}

START_TEST(frames_that_are_unmapped_all_the_time_do_no_harm)
{
    use(_i);
    shell_output(RECORD "--interval 200us " SCENE "dives");
    ck_assert_double_ge(share_of_whole_stacks(report_of("")), 0.95);
    ck_assert_double_gt(seconds_in(report_of(""), "dive"), 0.05);
}

START_TEST(a_libpython_that_is_opened_later_is_found)
{
    use(_i == NEWEST ? PREVIOUS : _i); /* conda-forge's 3.15 has no libpython */
    shell_output("cc -O2 " SOURCES "embeds.c -ldl -o embeds");
    const char *folder = setting("LIBDIR");
    shell_output("PYTHONHOME=%s PYTHONPATH=. " RECORD "./embeds %s/libpython%s.so.1.0 "
                 "'import scenes; scenes.in_child()'",
                 setting("prefix"), folder, setting("VERSION"));
    ck_assert_double_ge(share_like("--focus burn", "main;run_script[^;]*;<module>;in_child;burn"),
                        0.99);
}

START_TEST(a_program_with_python_linked_in_keeps_its_own_frames)
{
    use(DEBIAN);
    shell_output("cc -O2 -no-pie -rdynamic -I%s " SOURCES
                 "links.c %s/libpython%s.a -lm -lz -lexpat "
                 "-o links",
                 setting("INCLUDEPY"), setting("LIBPL"), setting("VERSION"));
    shell_output("PYTHONPATH=. " RECORD "./links 'import scenes; scenes.in_child()'");
    ck_assert_double_ge(share_like("--focus burn", "main;run_script[^;]*;.*<module>;in_child;burn"),
                        0.99);
    ck_assert_double_eq(share_like("--focus burn", "_PyEval_"), 0);
}

START_TEST(perf_trampolines_are_not_asked_for_and_double_nothing)
{
    use(NEWEST);
    ck_assert_str_eq(
        shell_output(RECORD "$PYTHON -c 'import sys; print(sys.is_stack_trampoline_active())'"),
        "False\n");
    shell_output("PYTHONPERFSUPPORT=1 " RECORD "$PYTHON split.py 0.5 100 & wait $!; "
                 "rm /tmp/perf-$!.map");
    ck_assert_double_ge(
        share_like("--focus step",
                   "main;<module>;main;[a-z]*_function;spin;step(;.kernel.*)? [0-9]"),
        0.99);
}

START_TEST(an_unknown_build_has_native_frames_and_a_note)
{
    shell_output(RECORD "$($ROOT/.ci/conda-env python3.14t python-freethreading=3.14)/bin/python3 "
                        "$ROOT/demo/split.py 0.3 100");
    const struct outcome report = shell("sampler report");

    assert_contains(report.err, "free-threaded");
    assert_contains(report.out, "_PyEval_EvalFrameDefault");
}

START_TEST(a_pack_and_a_pprof_file_keep_python_frames)
{
    use(DEBIAN);
    shell_output(RECORD "$PYTHON split.py 0.3 100 && sampler pack -o packed test.prof && "
                        "sampler export --format pprof --interpreter -o exported test.prof");
    for (const char *const *file = (const char *[]){"packed", "exported", NULL}; *file; file++) {
        shell_output("cp %s test.prof", *file);
        ck_assert_double_eq(share_like("--focus spin", "<module>;main;[a-z]*_function;spin"), 1);
        ck_assert_double_eq(share_like("--focus spin --interpreter", "_PyEval_"), 1);
    }
}

Suite *make_suite(void)
{
    const TTest *const in_each[] = {
        offsets_are_those_of_the_versions_own_headers,
        split_is_true_with_a_bare_preload,
        both_languages_are_in_their_true_order,
        frames_have_qualified_names_files_and_lines,
        an_address_that_is_used_again_never_gives_a_wrong_name,
        a_loop_that_is_being_entered_gives_no_wrong_stack,
        generators_and_coroutines_have_their_callers,
        a_subinterpreters_frames_are_under_those_that_called_it,
        threads_have_their_python_names,
        children_have_their_frames_however_they_are_started,
        waits_have_python_frames_and_one_for_the_gil_says_so,
        a_deep_recursion_lives_and_keeps_both_its_ends,
        frames_that_are_unmapped_all_the_time_do_no_harm,
        a_libpython_that_is_opened_later_is_found,
    };
    Suite *suite = suite_create("python");
    TCase *each = add_profiling_case(suite, "each"), *once = add_profiling_case(suite, "once");

    for (int i = 0; i < COUNT(in_each); i++)
        tcase_add_loop_test(each, in_each[i], 0,
                            getenv("ALL_PYTHONS") ? COUNT(versions) : USUAL_VERSIONS);
    tcase_add_test(once, an_ordinary_user_needs_no_perf_events_and_no_launcher_matters);
    tcase_add_test(once, a_program_with_python_linked_in_keeps_its_own_frames);
    tcase_add_test(once, a_greenlets_stack_begins_where_it_did);
    add_test_both_ways(once, time_in_the_jits_code_is_the_functions_own);
    tcase_add_test(once, perf_trampolines_are_not_asked_for_and_double_nothing);
    tcase_add_test(once, an_unknown_build_has_native_frames_and_a_note);
    tcase_add_test(once, a_pack_and_a_pprof_file_keep_python_frames);
    return suite;
}
