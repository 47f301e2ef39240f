#include "attach/ptrace/activity.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/proc.h"

static int open_part(uint32_t pid, uint32_t tid, const char *part)
{
    return open(phrase_of("/proc/%u/task/%u/%s", pid, tid, part).text, O_RDONLY | O_CLOEXEC);
}

static bool read_text(int file, char *text, size_t room)
{
    const ssize_t size = pread(file, text, room - 1, 0);

    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

/* Gives 0 or an error number. */
static int read_part(uint32_t pid, uint32_t tid, const char *part, char *text, size_t room)
{
    const int file = open_part(pid, tid, part);
    const int error = file >= 0 && read_text(file, text, room) ? 0 : errno;

    if (file >= 0)
        close(file);
    return error;
}

int schedule_open(uint32_t pid, uint32_t tid)
{
    return open_part(pid, tid, "schedstat");
}

bool schedule_read(int file, struct schedule *schedule)
{
    char line[72], *next = line;

    if (!read_text(file, line, sizeof line))
        return false;
    schedule->cpu_ns = strtoull(next, &next, 10);
    schedule->ready_ns = strtoull(next, &next, 10);
    schedule->turns = strtoull(next, &next, 10);
    return true;
}

struct schedule schedule_of(uint32_t pid, uint32_t tid)
{
    const int file = schedule_open(pid, tid);
    struct schedule schedule = {0};

    if (file >= 0) {
        schedule_read(file, &schedule);
        close(file);
    }
    return schedule;
}

uint64_t schedule_ready_ns(uint32_t pid)
{
    id_array tids = proc_list(phrase_of("/proc/%u/task", pid).text);
    uint64_t sum = 0;

    FOR_EACH (tid, &tids)
        sum += schedule_of(pid, *tid).ready_ns;
    array_free(&tids);
    return sum;
}

/* The line is "running", or the call, its arguments unless that is -1, SP and PC; see proc(5). */
static void read_call(struct activity *activity, char *line)
{
    if (*line == 'r') {
        activity->state = 'R';
        return;
    }
    activity->call = strtol(line, &line, 10);
    for (size_t i = 0; activity->call >= 0 && i < LENGTH(activity->arguments); i++)
        activity->arguments[i] = strtoull(line, &line, 16);
    activity->registers.value[REGISTER_SP] = strtoull(line, &line, 16);
    activity->registers.value[REGISTER_PC] = strtoull(line, &line, 16);
    if (activity->registers.value[REGISTER_PC])
        activity->registers.known = REGISTER_BIT(REGISTER_SP) | REGISTER_BIT(REGISTER_PC);
    if (activity->state == 'R')
        activity->state = 'S';
}

struct activity activity_of(uint32_t pid, uint32_t tid)
{
    struct activity activity = {.call = -1};
    char line[256] = "";

    read_part(pid, tid, "stat", line, sizeof line);
    const char *name = strchr(line, '('), *end = strrchr(line, ')');
    if (!name || !end || !end[1] || strchr("ZX", end[2]))
        return activity;
    snprintf(activity.name, sizeof activity.name, "%.*s", (int)(end - name - 1), name + 1);
    activity.state = end[2];
    activity.error = read_part(pid, tid, "syscall", line, sizeof line);
    if (!activity.error)
        read_call(&activity, line);
    return activity;
}

#define CALL(name) [SYS_##name] = #name

const char *activity_call_name(long call)
{
    /* clang-format off */
    static const char *const names[] = {
        CALL(read), CALL(readv), CALL(pread64), CALL(preadv), CALL(write), CALL(writev),
        CALL(pwrite64), CALL(pwritev), CALL(openat), CALL(close), CALL(ioctl), CALL(fcntl),
        CALL(flock), CALL(fsync), CALL(fdatasync), CALL(sync), CALL(msync), CALL(splice),
        CALL(sendfile), CALL(accept), CALL(accept4), CALL(connect), CALL(recvfrom), CALL(recvmsg),
        CALL(recvmmsg), CALL(sendto), CALL(sendmsg), CALL(sendmmsg), CALL(futex), CALL(nanosleep),
        CALL(clock_nanosleep), CALL(ppoll), CALL(pselect6), CALL(epoll_pwait), CALL(wait4),
        CALL(waitid), CALL(clone), CALL(execve), CALL(rt_sigsuspend), CALL(rt_sigtimedwait),
        CALL(semop), CALL(semtimedop), CALL(msgrcv), CALL(msgsnd), CALL(mq_timedreceive),
        CALL(mq_timedsend), CALL(io_getevents), CALL(restart_syscall),
#ifdef SYS_poll
        CALL(poll), CALL(select), CALL(epoll_wait), CALL(pause), CALL(open), CALL(vfork),
#endif
        /* Newer than some headers, and the same on every processor. */
        [426] = "io_uring_enter", [435] = "clone3", [441] = "epoll_pwait2", [449] = "futex_waitv",
    };
    /* clang-format on */

    return call >= 0 && (size_t)call < LENGTH(names) ? names[call] : NULL;
}
