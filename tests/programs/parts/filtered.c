/* Runs a command under a seccomp filter that allows perf_event_open, or kills on it. With "later",
 * it does some work under the deadly one itself. No wrapper sees the filter being added.
 *
 *     filtered allow|kill COMMAND [ARGUMENT...]
 *     filtered later
 */
#include "targets/target.h"

#include <sys/prctl.h>

#include "arch/arch.h"

#define prctl(...) RAW_PRCTL(__VA_ARGS__, 0)
#define RAW_PRCTL(option, a, b, ...) arch_syscall(SYS_prctl, option, a, (long)(b), 0, 0, 0)
#include "parts/perf_filter.h"

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    CHECK(filter_perf_events(strcmp(argv[1], "allow") ? SECCOMP_RET_KILL_PROCESS
                                                      : SECCOMP_RET_ALLOW));
    if (argc > 2)
        CHECK(execvp(argv[2], argv + 2) == 0);
    spin(0.15);
    return ok();
}
