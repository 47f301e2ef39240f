#include "signal/base/descriptor.h"

#include <linux/close_range.h>
#include <sched.h>
#include <sys/resource.h>

#include "signal/base/libc.h"
#include "signal/base/sandbox.h"
#include "signal/base/valgrind.h"

/* clone() under a name that sanitizers do not intercept. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

struct descriptor descriptor_remember(int number)
{
    struct stat status = {0};

    if (sys(fstat, number, &status) < 0)
        return (struct descriptor){.number = -1};
    return (struct descriptor){number, status.st_dev, status.st_ino};
}

bool descriptor_is_intact(const struct descriptor *descriptor, struct stat *status)
{
    *status = (struct stat){0};
    return descriptor->number >= 0 && sys(fstat, descriptor->number, status) == 0 &&
           status->st_dev == descriptor->device && status->st_ino == descriptor->inode;
}

int descriptor_write(int number, struct bytes bytes)
{
    const uint64_t pending_before = sys_pending_signals();
    const long written = sys(write, number, bytes.data, bytes.size);
    const int raised = written == -EPIPE ? SIGPIPE : written == -EFBIG ? SIGXFSZ : 0;

    if (raised && !(pending_before & SIGNAL_BIT(raised)))
        sys_take_signal(raised, NULL);
    if (written < 0)
        return (int)-written;
    return (size_t)written == bytes.size ? 0 : ENOSPC;
}

long descriptor_duplicate_high(long number, long command)
{
    struct rlimit limit = {0};
    long copy = -EMFILE;

    sys(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    if (limit.rlim_cur <= DESCRIPTOR_LIMIT && limit.rlim_cur < limit.rlim_max &&
        libc_is_single_threaded()) {
        sys(prlimit64, 0, RLIMIT_NOFILE, &((struct rlimit){limit.rlim_max, limit.rlim_max}), NULL);
        copy = sys(fcntl, number, command, limit.rlim_cur);
        sys(prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
    }
    long wanted = limit.rlim_cur < DESCRIPTOR_LIMIT ? (long)limit.rlim_cur : DESCRIPTOR_LIMIT;
    for (int tries = 0; copy < 0 && tries < 16 && --wanted > number; tries++)
        copy = sys(fcntl, number, command, wanted);
    return copy;
}

bool descriptor_table_unshare(int kept)
{
    if (sys(close_range, kept + 1, ~0u, CLOSE_RANGE_UNSHARE) < 0)
        return false;
    if (kept > 0)
        sys(close_range, 0, kept - 1, 0);
    return true;
}

void descriptor_close_all_but(int kept)
{
    struct rlimit limit = {0};

    if (descriptor_table_unshare(kept))
        return;
    sys(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit); /* before Linux 5.9 */
    for (rlim_t number = 0; number < limit.rlim_cur + DESCRIPTOR_LIMIT; number++) {
        if (number != (rlim_t)kept)
            sys(close, number);
    }
}

struct private_job {
    int kept;
    void (*run)(void *);
    void *argument;
};

static int run_with_own_table(void *argument)
{
    const struct private_job *job = argument;

    /* Before Linux 5.9, the table can only be copied whole. Most jobs can do with the program's. */
    if (!descriptor_table_unshare(job->kept) && job->kept >= 0)
        sys(unshare, CLONE_FILES);
    job->run(job->argument);
    return 0;
}

static bool run_privately(struct private_job job, bool needs_own_table)
{
    /* A thread that the caller sleeps through, as it would through a vfork child. */
    const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                      CLONE_SYSVSEM | CLONE_VFORK;
    _Alignas(16) char stack[4096];

    /* Emulators have no such thread: valgrind dies of it, and qemu-user finds it invalid. */
    if (needs_own_table && !valgrind_is_running() &&
        sandbox_verdict(SYSTEM_CALL(clone, flags)) == CALL_ALLOWED &&
        sandbox_verdict(SYSTEM_CALL(exit, 0)) == CALL_ALLOWED) {
        const int saved_errno = errno;
        const int error =
            __clone(run_with_own_table, stack + sizeof stack, flags, &job) < 0 ? errno : 0;
        errno = saved_errno;
        if (error != EINVAL)
            return error == 0;
    }
    job.run(job.argument);
    return true;
}

bool descriptor_run_privately(void (*job)(void *), void *argument)
{
    return run_privately((struct private_job){-1, job, argument}, !libc_is_single_threaded());
}

bool descriptor_run_in_empty_table(void (*job)(void *), void *argument)
{
    return run_privately((struct private_job){-1, job, argument}, true);
}

void descriptor_run_surely(int kept, void (*job)(void *), void *argument)
{
    if (!run_privately((struct private_job){kept, job, argument}, !libc_is_single_threaded()))
        job(argument);
}
