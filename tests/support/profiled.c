#include "support/profiled.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Each test's folder is inside one that lasts for the whole suite. */
static void stage(void)
{
    char folder[PATH_MAX], library[PATH_MAX + 32];

    shell_output("[ -d ../stage ] || { mkdir ../stage && cd \"$ROOT/build\" && cp -a "
                 "tests/programs/{targets,workloads,parts} demo libsampler* sampler "
                 "\"$OLDPWD/../stage\" && chmod -R a+rX \"$OLDPWD/../stage\"; }");
    ck_assert(realpath("../stage", folder));
    snprintf(library, sizeof library, "%s/libsampler.so", folder);
    setenv("STAGE", folder, 1);
    setenv("LIBRARY", library, 1);
}

TCase *add_profiling_case(Suite *suite, const char *name)
{
    TCase *tests = add_case(suite, name);

    tcase_add_checked_fixture(tests, stage, NULL);
    return tests;
}

const char *restricted(int conditions)
{
    static char prefix[256];

    snprintf(prefix, sizeof prefix, "%s%s",
             conditions & AS_USER && getuid() == 0
                 ? "setpriv --reuid=65534 --regid=65534 --clear-groups env HOME=$PWD "
                 : "",
             conditions & NO_PERF ? "$STAGE/workloads/no_perf " : "");
    return prefix;
}

const char *preloaded(int conditions)
{
    static char prefix[512];

    snprintf(prefix, sizeof prefix, "%senv LD_PRELOAD=$LIBRARY SAMPLER_OUTPUT=test.prof%s%s",
             restricted(conditions), conditions & FAST ? " SAMPLER_INTERVAL=100us" : "",
             conditions & WALL ? " SAMPLER_CLOCK=wall" : "");
    return prefix;
}

json_t *report_of(const char *options)
{
    return shell_json("sampler report --json %s test.prof", options);
}

double seconds_in(const json_t *report, const char *function)
{
    return total_percent(report, function) / 100 * number_at(report, "seconds");
}

double share_of_whole_stacks(const json_t *report)
{
    return number_at(report, "complete_stacks") / number_at(report, "samples");
}

bool perf_is_allowed(int conditions)
{
    return shell("%s $STAGE/parts/perf_is_allowed", restricted(conditions)).status == 0;
}

double largest_error(const char *truth, const json_t *report)
{
    enum { MAX_FUNCTIONS = 8 };
    double actual[MAX_FUNCTIONS], reported[MAX_FUNCTIONS], actual_sum = 0, reported_sum = 0;
    double largest = 0;
    char name[128];
    int count = 0;

    for (; count < MAX_FUNCTIONS && sscanf(truth, "%127s %lf", name, &actual[count]) == 2;
         count++) {
        actual_sum += actual[count];
        reported_sum += reported[count] = total_percent(report, name);
        truth += strcspn(truth, "\n");
    }
    ck_assert_msg(count >= 2 && reported_sum > 50, "%d functions have %g%%", count, reported_sum);
    for (int i = 0; i < count; i++)
        largest = fmax(largest, 100 * fabs(actual[i] / actual_sum - reported[i] / reported_sum));
    return largest;
}
