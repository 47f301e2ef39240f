#include "launch/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 2, COUNT_BYTES = 10 };

/* From Linux 5.9. */
static bool count_filters(char count[COUNT_BYTES])
{
    FILE *status = fopen("/proc/self/status", "re");
    bool is_found = false;

    for (char line[256]; status && !is_found && fgets(line, sizeof line, status);)
        is_found = sscanf(line, "Seccomp_filters: %9[0-9]", count) == 1;
    if (status)
        fclose(status);
    return is_found && count[0] != '0';
}

/* The calls of lib/signal/clock/perf.c. The event is never enabled. */
static int open_event(void *is_harmless)
{
    const struct f_owner_ex owner = {F_OWNER_TID, getpid()};
    struct perf_event_attr clock = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };

    syscall(SYS_close_range, 0, ~0u, CLOSE_RANGE_UNSHARE);
    const int event =
        (int)syscall(SYS_perf_event_open, &clock, getpid(), -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0) {
        /* That is kernel.perf_event_paranoid, which the library will name. */
        *(bool *)is_harmless = errno == EACCES;
        return 0;
    }
    *(bool *)is_harmless =
        mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, event, 0) != MAP_FAILED &&
        fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, SIGPROF) == 0 &&
        fcntl(event, F_SETFL, O_ASYNC) == 0;
    return 0;
}

/* On a thread like the one that the library uses. */
static _Noreturn void try_in_child(bool *is_harmless)
{
    static _Alignas(16) char stack[64 << 10];
    sigset_t none;

    prctl(PR_SET_DUMPABLE, 0); /* no core, if the filter kills */
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    alarm(PATIENCE_SECONDS); /* a filter may wait for a supervisor */
    clone(open_event, stack + sizeof stack,
          CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
              CLONE_VFORK,
          is_harmless);
    _exit(0);
}

/* This process becomes the command, which must not inherit the child's SIGCHLD. */
static void run_child(bool *is_harmless)
{
    sigset_t pending, ended;

    sigpending(&pending);
    const pid_t child = fork();
    if (child == 0)
        try_in_child(is_harmless);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    if (!sigismember(&pending, SIGCHLD))
        sigtimedwait(&ended, NULL, &(struct timespec){0});
}

void seccomp_vouch(void)
{
    char count[COUNT_BYTES];

    unsetenv("SAMPLER_SAFE_FILTERS");
    if (prctl(PR_GET_SECCOMP) <= 0 || !count_filters(count))
        return;
    /* Where SIGCHLD is ignored, a child leaves no status. */
    bool *is_harmless =
        mmap(NULL, sizeof *is_harmless, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (is_harmless == MAP_FAILED)
        return;
    run_child(is_harmless);
    if (*is_harmless)
        setenv("SAMPLER_SAFE_FILTERS", count, 1);
    munmap(is_harmless, sizeof *is_harmless);
}
