/* Succeeds where the library can be expected to use perf events. */
#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
    struct perf_event_attr clock = {.size = sizeof clock,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};

    return prctl(PR_GET_SECCOMP) != 0 || syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0) < 0;
}
