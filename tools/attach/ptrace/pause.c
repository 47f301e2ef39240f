#include "attach/ptrace/pause.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/ptrace/tracee.h"
#include "base/proc.h"
#include "base/table.h"
#include "launch/child.h"
#include "settings/duration.h"

enum { SYSCALL_STOP = SIGTRAP | 0x80 };

#define LAST_WAIT_NS NS_PER_S

struct traced_thread {
    uint32_t tid;
    bool is_traced;
    struct transfer transfer;
};

static struct {
    TABLE(struct traced_thread) threads;
    size_t count;
} traced;

static struct traced_thread *thread_of(uint32_t tid)
{
    const uint32_t id = table_intern(&traced.threads, &(struct traced_thread){.tid = tid}, tid);

    return &traced.threads.items[id];
}

static void forget(uint32_t tid)
{
    traced.count -= thread_of(tid)->is_traced;
    *thread_of(tid) = (struct traced_thread){.tid = tid};
}

int pause_request(uint32_t tid)
{
    if (!tracee_is_supported())
        return ENOTSUP;
    if (thread_of(tid)->is_traced)
        return EBUSY;
    if (ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD) != 0)
        return errno;
    ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    thread_of(tid)->is_traced = true;
    traced.count++;
    return 0;
}

static void detach(uint32_t tid, int signal)
{
    /* It fails only for a thread that is being killed, whose end is then reported. */
    if (ptrace(PTRACE_DETACH, tid, 0, (long)signal) == 0)
        forget(tid);
}

static void follow_transfer(uint32_t tid, int status, int signal)
{
    if (transfer_step(tid, &thread_of(tid)->transfer, status == SYSCALL_STOP))
        ptrace(PTRACE_SYSCALL, tid, 0, 0);
    else
        detach(tid, signal);
}

/* A stop is left uncollected: the kernel then still delivers its signal if we die. */
static bool take_news(struct pause *pause)
{
    for (;;) {
        siginfo_t news = {0};
        if (waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 || !news.si_pid)
            return false;
        *pause = (struct pause){.tid = (uint32_t)news.si_pid, .call = -1};
        if (news.si_code != CLD_TRAPPED) {
            waitpid(news.si_pid, NULL, WNOHANG | __WALL);
            forget(pause->tid);
            return pause->has_ended = true;
        }
        pause->signal = news.si_status < NSIG ? news.si_status : 0;
        if (!thread_of(pause->tid)->transfer.done) {
            pause->call = tracee_read(pause->tid, &pause->registers);
            return true;
        }
        follow_transfer(pause->tid, news.si_status, pause->signal);
    }
}

bool pause_next(struct pause *pause, uint64_t most_ns)
{
    const uint64_t end_ns = time_on(CLOCK_MONOTONIC) + most_ns;
    sigset_t child;

    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    while (!take_news(pause)) {
        const uint64_t now_ns = time_on(CLOCK_MONOTONIC), left_ns = end_ns - now_ns;
        if (now_ns >= end_ns)
            return false;
        sigtimedwait(&child, NULL,
                     &(struct timespec){(time_t)(left_ns / NS_PER_S), (long)(left_ns % NS_PER_S)});
    }
    return true;
}

void pause_release(const struct pause *pause)
{
    if (pause->has_ended)
        return;
    if (pause->call >= 0 && !pause->signal &&
        transfer_resume(pause->tid, &thread_of(pause->tid)->transfer)) {
        ptrace(PTRACE_SYSCALL, pause->tid, 0, 0);
        return;
    }
    if (pause->call >= 0)
        tracee_undo_interruption(pause->tid);
    detach(pause->tid, pause->signal);
}

static void release_for(uint64_t most_ns)
{
    const uint64_t end_ns = time_on(CLOCK_MONOTONIC) + most_ns;

    for (struct pause pause; traced.count > 0 && time_on(CLOCK_MONOTONIC) < end_ns;) {
        if (pause_next(&pause, NS_PER_MS))
            pause_release(&pause);
    }
}

/* A transfer that is still blocked returns what it has moved, as it would after Ctrl-Z. */
void pause_finish(void)
{
    release_for(LAST_WAIT_NS);
    FOR_EACH (thread, &traced.threads) {
        if (thread->transfer.done) {
            thread->transfer.is_abandoned = true;
            ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0);
        }
    }
    release_for(LAST_WAIT_NS);
    table_free(&traced.threads);
    traced.count = 0;
}

/* No thread has the id 0, so a kernel that got the call says so. */
static int call_ptrace(void)
{
    return ptrace(PTRACE_SEIZE, 0, 0, 0) == 0 || errno == ESRCH ? 0 : errno;
}

int pause_try(void)
{
    const int status = tracee_is_supported() ? child_try(call_ptrace) : W_EXITCODE(ENOTSUP, 0);

    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

struct shelter {
    int (*body)(const void *context);
    const void *context;
    pid_t parent;
};

static int enter_shelter(const void *context)
{
    const struct shelter *shelter = context;

    child_hold_signals();
    signal(SIGTERM, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    return getppid() == shelter->parent ? shelter->body(shelter->context) : EXIT_FAILURE;
}

int pause_run_sheltered(int (*body)(const void *context), const void *context)
{
    child_hold_signals();
    const pid_t child = child_start(enter_shelter, &(struct shelter){body, context, getpid()});
    const int status = child < 0 ? W_EXITCODE(EXIT_FAILURE, 0) : child_wait(child);

    child_release_signals();
    return child_pass_on(status);
}
