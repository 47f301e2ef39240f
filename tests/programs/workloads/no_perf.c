/* Runs a command the way a default container does: perf_event_open fails with EPERM.
 *
 *     no_perf COMMAND [ARGUMENT...]
 */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "parts/perf_filter.h"

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: no_perf COMMAND [ARGUMENT...]\n", stderr);
        return 2;
    }
    if (filter_perf_events(SECCOMP_RET_ERRNO | EPERM))
        execvp(argv[1], argv + 1);
    perror("no_perf");
    return 1;
}
