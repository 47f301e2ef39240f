/* Every program in programs/targets is as unharmed under the recorder as under the library, and so
 * is each that works when it is linked statically. */
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/targets.h"

static glob_t sources;

/* See "Brief threads" in docs/outside.md. */
#define TOO_BRIEF "burn_briefly"

static const char *name_of(const char *source)
{
    static char name[NAME_MAX];

    ck_assert_int_eq(sscanf(strrchr(source, '/'), "/%254[^.]", name), 1);
    return name;
}

static bool is_ok(struct outcome run)
{
    const size_t length = strlen(run.out);

    return run.status == 0 && length >= 3 && strcmp(run.out + length - 3, "ok\n") == 0 &&
           !run.err[0];
}

static struct outcome record(int conditions, const char *words, const char *source)
{
    return shell("%s $STAGE/sampler record -o test.prof %s%s", restricted(conditions), words,
                 name_of(source));
}

static void check_recording(struct outcome run, const char *source)
{
    ck_assert_msg(is_ok(run), "%s: status %d\n%s%s", source, run.status, run.out, run.err);
    const json_t *report = report_of("");
    assert_contains(json_dumps(json_object_get(report, "notes"), 0), "recorded out of process");

    const char *names = shell_output("grep -oE 'burn_[a-z0-9_]+' \"$ROOT/%s\" | sort -u", source);
    char name[128];
    for (int used; sscanf(names, "%127s%n", name, &used) == 1; names += used)
        ck_assert_msg(strcmp(name, TOO_BRIEF) == 0 || seconds_in(report, name) >= LEAST_SECONDS,
                      "%s: %s has %g s", source, name, seconds_in(report, name));
}

START_TEST(a_target_is_unharmed_and_profiled)
{
    SKIP_UNLESS(perf_is_allowed(0), "perf events are denied");
    check_recording(record(0, "--outside $STAGE/targets/", sources.gl_pathv[_i]),
                    sources.gl_pathv[_i]);
}

/* A target about the loader does not link, or fails without a profiler too. */
START_TEST(a_static_target_is_unharmed_and_profiled)
{
    const char *source = sources.gl_pathv[_i], *name = name_of(source);

    SKIP_UNLESS(perf_is_allowed(AS_USER), "perf events are denied");
    shell_output("mkdir -p -m 755 $STAGE/static");
    if (shell(
            "cd $ROOT && %s -static -O2 -pthread -D_GNU_SOURCE -Iinclude -Ilib -Itests/programs %s "
            "-o $STAGE/static/%s && chmod a+rx $STAGE/static/%s",
            strstr(source, ".cc") ? "g++" : "gcc", source, name, name)
            .status == 0) {
        const struct outcome run = record(AS_USER, "$STAGE/static/", source);
        if (is_ok(run) || is_ok(shell("%s $STAGE/static/%s", restricted(AS_USER), name))) {
            check_recording(run, source);
            return;
        }
    }
    printf("%s cannot be linked statically\n", name);
    ck_assert_int_lt(count_lines(shell_output("echo %s >>../dynamic; cat ../dynamic", name)),
                     (int)sources.gl_pathc / 4);
}

/* It waits for the recording to begin. Brief threads are not seen, so only harm is checked. */
START_TEST(a_target_is_unharmed_by_pauses)
{
    const char *name = name_of(sources.gl_pathv[_i]);

    NEEDS_PAUSES;
    const struct outcome run =
        shell("IS_PAUSED=1 %1$s sh -c 'echo $$ >pid; until [ -e test.prof ]; do sleep 0.01; done; "
              "exec \"$0\"' "
              "$STAGE/targets/%2$s & " UNTIL(
                  "[ -s pid ]") "%1$s $STAGE/workloads/no_perf $STAGE/sampler record "
                                "-o test.prof --interval 1ms -p $(cat pid) || { touch test.prof; "
                                "echo failed >&2; }; wait $!",
              restricted(AS_USER), name);

    ck_assert_msg(is_ok(run), "%s: status %d\n%s%s", name, run.status, run.out, run.err);
    ck_assert_str_eq(text_at(report_of(""), "clock"), "ptrace");
}

/* Those that a pause could upset. A traced thread is sent even the signals that it ignores: see
 * "Ignored signals" in docs/outside.md. */
static bool is_about_interruptions(const char *source)
{
    const char *name = strrchr(source, '/') + 1;

    return fnmatch("*@(signal|wait|eintr|exec_fa|fork|timer|cancel)*", name, FNM_EXTMATCH) == 0 &&
           strcmp(name, "ignored_signals.c") != 0;
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("recorded_targets");

    if (glob("tests/programs/targets/*.{c,cc}", GLOB_BRACE, NULL, &sources) != 0)
        abort();
    tcase_add_loop_test(add_profiling_case(suite, "dynamic"), a_target_is_unharmed_and_profiled, 0,
                        (int)sources.gl_pathc);
    tcase_add_loop_test(add_profiling_case(suite, "static"),
                        a_static_target_is_unharmed_and_profiled, 0, (int)sources.gl_pathc);
    TCase *paused = add_profiling_case(suite, "paused");
    for (int i = 0; i < (int)sources.gl_pathc; i++) {
        if (is_about_interruptions(sources.gl_pathv[i]))
            tcase_add_loop_test(paused, a_target_is_unharmed_by_pauses, i, i + 1);
    }
    return suite;
}
