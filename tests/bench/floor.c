/* The physical limit for a sampler inside the process: the same kernel clock and the same signal,
 * with a handler that does nothing. FLOOR_PERIOD_NS sets the period. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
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

struct start {
    void *(*routine)(void *);
    void *argument;
};

static void *start_armed(void *allocated)
{
    const struct start start = *(struct start *)allocated;
    sigset_t sigprof;

    free(allocated);
    sigemptyset(&sigprof);
    sigaddset(&sigprof, SIGPROF);
    pthread_sigmask(SIG_UNBLOCK, &sigprof, NULL);
    arm();
    return start.routine(start.argument);
}

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    struct start *start = malloc(sizeof *start);

    *start = (struct start){routine, argument};
    return create(id, attributes, start_armed, start);
}
