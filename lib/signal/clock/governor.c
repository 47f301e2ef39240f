#include "signal/clock/governor.h"

#include "signal/base/fork.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

enum {
    TOLERATED_SHARE = 3, /* one part in this many */
    GOVERNED_SHARE = 8,
    WINDOW_SAMPLES = 16,
    SAMPLES_TO_GLANCE_AT = 2,
    SAMPLES_TO_WATCH = 64,
};

#define WINDOW_COST_NS (8 * NS_PER_MS)

/* The samples that one decision rests on. Times are on the thread's CPU clock. */
struct window {
    uint64_t opened_at;
    uint64_t cost_ns;  /* of all but the costliest, which may have done a job that comes seldom */
    uint64_t worst_ns; /* of that one */
    uint64_t samples;
};

struct governor {
    uint64_t spacing_ns;
    unsigned left_to_watch;
    uint64_t sample_began_at;
    struct window window;
};

THREAD_PART(struct governor, governor_of);

HOT uint64_t governor_spacing_ns(const struct thread *thread)
{
    return governor_of(thread)->spacing_ns;
}

HOT void governor_begin_sample(struct thread *thread)
{
    if (governor_of(thread)->left_to_watch > 0)
        governor_of(thread)->sample_began_at = sys_time(CLOCK_THREAD_CPUTIME_ID);
}

static void decide(struct governor *governor, uint64_t elapsed_ns)
{
    const struct window *const window = &governor->window;
    const uint64_t fitting = GOVERNED_SHARE * window->cost_ns / (window->samples - 1);
    const uint64_t spacing =
        fitting > governor->spacing_ns / 2 ? fitting : governor->spacing_ns / 2;

    if (governor->spacing_ns == 0 &&
        TOLERATED_SHARE * window->cost_ns <= elapsed_ns - window->worst_ns)
        return;
    governor->spacing_ns = spacing > session->interval_ns ? spacing : 0;
    if (governor->spacing_ns)
        note_raise(NOTE_GOVERNED);
}

static void add_to_window(struct governor *governor, uint64_t began_at, uint64_t now)
{
    struct window *const window = &governor->window;
    const uint64_t cost = now - began_at;

    window->samples++;
    window->cost_ns += cost < window->worst_ns ? cost : window->worst_ns;
    window->worst_ns = cost < window->worst_ns ? window->worst_ns : cost;

    const uint64_t elapsed = now - window->opened_at;
    if (window->cost_ns >= WINDOW_COST_NS ||
        (window->samples >= WINDOW_SAMPLES && elapsed >= TOLERATED_SHARE * WINDOW_COST_NS)) {
        decide(governor, elapsed);
        *window = (struct window){.opened_at = now};
    }
}

static bool is_slow(uint64_t sample_ns)
{
    return TOLERATED_SHARE * sample_ns > session->interval_ns;
}

/* The CPU clock takes a system call to read, so it is watched only after a sample that seemed slow.
 * On a busy processor that one was mostly just preempted, so only the CPU clock's own verdict
 * prolongs the watch. */
HOT void governor_end_sample(struct thread *thread, uint64_t began)
{
    struct governor *const governor = governor_of(thread);

    if (governor->left_to_watch > 0) {
        const uint64_t now = sys_time(CLOCK_THREAD_CPUTIME_ID);
        governor->left_to_watch--;
        add_to_window(governor, governor->sample_began_at, now);
        if (is_slow(now - governor->sample_began_at) || governor->spacing_ns)
            governor->left_to_watch = SAMPLES_TO_WATCH;
    } else if (is_slow(vdso_time(CLOCK_MONOTONIC) - began)) {
        governor->window = (struct window){.opened_at = sys_time(CLOCK_THREAD_CPUTIME_ID)};
        governor->left_to_watch = SAMPLES_TO_GLANCE_AT;
    }
}

/* The child's CPU clock starts again. */
static void forget_window(void)
{
    if (current_thread)
        *governor_of(current_thread) = (struct governor){0};
}

AFTER_FORK(forget_window);
