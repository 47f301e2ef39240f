#include "signal/perf.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>

#include "signal/descriptor.h"
#include "signal/notes.h"
#include "signal/session.h"

struct opening {
    pid_t tid;
    int number;
    long page; /* or minus the error number */
};

static atomic_bool denied;

/* A signal names the descriptor that its event had, which tells ours from the program's. */
static SIGNAL_SAFE_TLS int number_when_opened = -1;

/* A little under the round figure, or it would fall in step with work that repeats every 1 ms. */
uint64_t perf_period_ns(void)
{
    return session.interval_ns - session.interval_ns / 79;
}

static void open_event(void *argument)
{
    struct opening *opening = argument;
    const struct f_owner_ex owner = {F_OWNER_TID, opening->tid};
    struct perf_event_attr clock = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = perf_period_ns(),
        /* A signal raised in the kernel would cut the program's system calls short. */
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .remove_on_exec = 1,
    };
    long number = sys(perf_event_open, &clock, opening->tid, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (number == -EINVAL) { /* before Linux 5.13 */
        clock.remove_on_exec = 0;
        number = sys(perf_event_open, &clock, opening->tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    }
    if (number < 0) {
        opening->page = number;
        return;
    }
    opening->number = (int)number;
    opening->page = sys(mmap, NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, number, 0);
    if (opening->page < 0) {
        opening->page = -ENOMEM;
    } else {
        sys(fcntl, number, F_SETOWN_EX, &owner);
        sys(fcntl, number, F_SETSIG, SIGPROF);
        sys(fcntl, number, F_SETFL, O_ASYNC);
    }
    sys(close, number);
}

void perf_start(struct thread *thread)
{
    struct opening opening = {.tid = thread->tid, .page = -EMFILE};

    if (denied)
        return;
    /* A filter may kill on perf_event_open, and there is no way to ask what it would do. */
    if (sys(prctl, PR_GET_SECCOMP) != 0) {
        note_raise(NOTE_PERF_FILTERED);
        return;
    }
    descriptor_run_unseen(open_event, &opening);
    if (opening.page >= 0) {
        number_when_opened = opening.number;
        thread->perf_page = (void *)opening.page;
    } else if (opening.page == -ENOMEM) {
        note_raise(NOTE_PERF_NO_MEMORY);
    } else if (opening.page == -EMFILE || opening.page == -ENFILE) {
        note_raise(NOTE_PERF_NO_RESOURCES);
    } else {
        denied = true;
        note_raise(NOTE_PERF_DENIED);
    }
}

void perf_stop(struct thread *thread)
{
    void *page = atomic_exchange(&thread->perf_page, NULL);

    if (page)
        sys(munmap, page, PAGE_BYTES);
}

bool perf_sent(const siginfo_t *info)
{
    return info->si_code == POLL_IN && info->si_fd == number_when_opened;
}
