/* Runs the test programs under the library, in the conditions that users have. */
#ifndef SUPPORT_PROFILED_H
#define SUPPORT_PROFILED_H

#include <stdbool.h>

#include "support/shell.h"

enum condition {
    AS_USER = 1, /* an ordinary one; tests that are not run by root always are */
    NO_PERF = 2,
    FAST = 4, /* every 100 us */
    WALL = 8,
};

/* A case whose commands find copies of the library ($LIBRARY), the tool, the demos and the test
 * programs ($STAGE/targets and so on) where any user can read them. */
TCase *add_profiling_case(Suite *suite, const char *name);

/* What to put before a command to run it AS_USER or with NO_PERF. */
const char *restricted(int conditions);

/* What to put before "VARIABLE=value ... command" to run it preloaded, writing ./test.prof. */
const char *preloaded(int conditions);

/* `report --json` of ./test.prof, with these options. */
json_t *report_of(const char *options);

double seconds_in(const json_t *report, const char *function);
double share_of_whole_stacks(const json_t *report);
bool perf_is_allowed(int conditions);

/* Skips the test unless sampler may pause the threads of another process. */
#define NEEDS_PAUSES                                                                               \
    SKIP_UNLESS(shell("sleep 9 & sampler record --clock wall -p $! -o trial --duration 1ms; "      \
                      "status=$?; kill $!; ((status == 0)) && ! grep -qs '[1-3]' "                 \
                      "/proc/sys/kernel/yama/ptrace_scope")                                        \
                        .status == 0,                                                              \
                "ptrace is denied")

/* The largest distance, in points, between the split that a workload printed as "name seconds"
 * lines and the split of those functions in the report. */
double largest_error(const char *truth, const json_t *report);

#endif
