#include "signal/clock/perf.h"

#include <fcntl.h>
#include <linux/perf_event.h>

#include "signal/base/descriptor.h"
#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/base/seccomp.h"
#include "signal/clock/pacing.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

struct event {
    bool was_tried, is_for_paced_work;
    void *_Atomic page;
    uint64_t fingerprint; /* of the last signal's context, if this clock sent it */
};

THREAD_PART(struct event, event_of);

struct opening {
    pid_t tid;
    uint64_t period_ns;
    int number;
    long page; /* or minus the error number */
};

static atomic_bool denied, is_past_first_try;

/* A signal names the descriptor that its event had, which tells ours from the program's. One from
 * the event before may still be pending. */
static SIGNAL_SAFE_TLS int number_when_opened = -1, number_before = -1;

/* The period counts running time, and is fixed. A frame that runs a little under a round figure can
 * match the usual one, but the golden section of the interval is far from every round figure. */
static HOT uint64_t period_ns(const struct event *event)
{
    return event->is_for_paced_work ? session->interval_ns * 618 / 1000
                                    : duration_out_of_step(session->interval_ns);
}

static void open_event(void *argument)
{
    struct opening *opening = argument;
    const struct f_owner_ex owner = {F_OWNER_TID, opening->tid};
    struct perf_event_attr clock = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = opening->period_ns,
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
    opening->page =
        sys(mmap, footprint_place_for(PAGE_BYTES), PAGE_BYTES, PROT_READ, MAP_SHARED, number, 0);
    if (opening->page < 0) {
        opening->page = -ENOMEM;
    } else {
        sys(fcntl, number, F_SETOWN_EX, &owner);
        sys(fcntl, number, F_SETSIG, SIGPROF);
        sys(fcntl, number, F_SETFL, O_ASYNC);
    }
    sys(close, number);
}

static bool start(struct thread *thread)
{
    struct event *const event = event_of(thread);
    struct opening opening = {.tid = thread->tid, .page = -EMFILE};

    if (denied || event->was_tried)
        return event->page != NULL;
    event->was_tried = true;
    is_past_first_try = true;
    if (!session->forces_perf && !seccomp_is_harmless()) {
        note_raise(NOTE_PERF_FILTERED);
        return false;
    }
    event->is_for_paced_work = pacing_is_in_step();
    opening.period_ns = period_ns(event);
    descriptor_run_privately(open_event, &opening);
    if (opening.page >= 0) {
        number_before = number_when_opened;
        number_when_opened = opening.number;
        event->page = (void *)opening.page;
    } else if (opening.page == -ENOMEM) {
        note_raise(NOTE_PERF_NO_MEMORY);
    } else if (opening.page == -EMFILE || opening.page == -ENFILE) {
        note_raise(NOTE_PERF_NO_RESOURCES);
    } else {
        denied = true;
        note_raise(NOTE_PERF_DENIED);
    }
    return event->page != NULL;
}

static void stop(struct thread *thread)
{
    void *page = atomic_exchange(&event_of(thread)->page, NULL);

    event_of(thread)->was_tried = false;
    if (page)
        sys(munmap, page, PAGE_BYTES);
}

HOT bool perf_runs_for(const struct thread *thread)
{
    return event_of(thread)->page != NULL;
}

HOT void perf_suit_pace(struct thread *thread)
{
    if (!perf_runs_for(thread) || event_of(thread)->is_for_paced_work || !pacing_is_in_step())
        return;
    stop(thread);
    start(thread);
}

bool perf_is_quick_to_try(void)
{
    return is_past_first_try;
}

static HOT bool sent(const siginfo_t *info)
{
    return info->si_code == POLL_IN &&
           (info->si_fd == number_when_opened || info->si_fd == number_before);
}

/* A thread that never sleeps has samples enough, so two signals in three give it about the rate
 * that was asked for. */
static HOT uint64_t take_period(const struct event *event)
{
    static SIGNAL_SAFE_TLS unsigned signals;

    if (!event->is_for_paced_work || pacing_wakes_in_step())
        return period_ns(event);
    return ++signals % 3 == 0 ? 0 : period_ns(event) * 3 / 2;
}

static HOT struct weight weigh(struct thread *thread, const ucontext_t *context)
{
    event_of(thread)->fingerprint = arch_fingerprint(context);
    return weights_of_periods(thread, (struct weight){.user_ns = take_period(event_of(thread))});
}

const struct clock perf_clock = {CLOCKED_BY_PERF, start, stop, sent, weigh};

/* A tick that lands while the kernel delivers a perf signal finds the program where that left it.
 */
HOT enum tick_duty perf_duty_of_tick(struct thread *thread, const ucontext_t *context)
{
    struct event *const event = event_of(thread);
    const uint64_t last = event->fingerprint;

    event->fingerprint = 0;
    if (!event->page)
        return TICK_COUNTS_ALL;
    return last && last == arch_fingerprint(context) ? TICK_WAS_COUNTED : TICK_COUNTS_KERNEL;
}

static void forget_event(void)
{
    if (current_thread)
        *event_of(current_thread) = (struct event){0};
}

AFTER_FORK(forget_event);
