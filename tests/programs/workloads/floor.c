/* The physical limit for a sampler inside the process: the same kernel clock and the same signal,
 * with a handler that does nothing. Main thread only.
 *
 *     cc -D_GNU_SOURCE -O2 -shared -fPIC floor.c -o floor.so
 *     FLOOR_PERIOD_NS=1000000 LD_PRELOAD=./floor.so ./pause
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void do_nothing(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
}

__attribute__((constructor)) static void arm(void)
{
    const char *period = getenv("FLOOR_PERIOD_NS");
    struct sigaction action = {.sa_sigaction = do_nothing, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct f_owner_ex owner = {F_OWNER_TID, gettid()};
    struct perf_event_attr clock = {
        .size = sizeof clock,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = period ? strtoull(period, NULL, 10) : 1000000,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };

    sigaction(SIGPROF, &action, NULL);
    int fd = (int)syscall(SYS_perf_event_open, &clock, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0) {
        perror("floor: perf_event_open");
        exit(1);
    }
    fcntl(fd, F_SETOWN_EX, &owner);
    fcntl(fd, F_SETSIG, SIGPROF);
    fcntl(fd, F_SETFL, O_ASYNC);
}
