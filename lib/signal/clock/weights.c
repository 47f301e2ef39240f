#include "signal/clock/weights.h"

#include <string.h>
#include <sys/param.h>

#include "format/hash.h"
#include "signal/base/fork.h"
#include "signal/clock/governor.h"
#include "signal/clock/pacing.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

enum {
    CORRECTION_STEPS = 64,
    MAX_CORRECTION = 16,
    UNITS_LEFT_TO_STEERING = 4,
    MAX_UNITS_INHERITED = 16, /* by one sample */
    MAX_UNITS_BEQUEATHED = 64,
    FAMILY_BITS = 6,
};

#define REVIEW_PERIOD_NS (32 * NS_PER_MS)

/* Threads that start in one function. Those that live for a tick or two are never steered
 * themselves, so they are held to the exact clock together. The times are of those that ended. */
static struct family {
    _Atomic int64_t owed_ns;
    _Atomic uint64_t used_ns, caught_up_ns;
} families[1 << FAMILY_BITS];

struct weights {
    uint64_t user_seen; /* the tick-counted clocks, as last read */
    uint64_t kernel_seen;
    int64_t user_pending; /* time seen, but not yet enough for a sample */
    int64_t kernel_pending;
    uint64_t origin;       /* the exact clock at the reset */
    uint64_t used_ns;      /* since then, as of the last tick that looked */
    uint64_t caught_up_ns; /* the part of that which ticks had missed */
    uint64_t surplus_ns;   /* what ticks counted beyond it */
    uint64_t accounted;    /* where the exact clock should be, by the weights given */
    struct weight held;    /* due, but not yet enough for the governor */
    uint64_t next_review;  /* on CLOCK_MONOTONIC */
    int64_t correction;    /* in 64ths */
    struct family *family; /* NULL unless it has been sampled from birth */
    bool has_inherited;
};

THREAD_PART(struct weights, weights_of);

/* The least that a tick's sample weighs. */
static int64_t unit_ns(void)
{
    return (int64_t)(session->interval_ns > session->tick_ns ? session->interval_ns
                                                             : session->tick_ns);
}

static int64_t within(int64_t value, int64_t limit)
{
    return MAX(-limit, MIN(value, limit));
}

static struct weight read_ticked_clocks(pid_t tid)
{
    const uint64_t user = sys_time(thread_clock(tid, CPU_CLOCK_TICKED_USER));

    return (struct weight){user, sys_time(thread_clock(tid, CPU_CLOCK_TICKED)) - user};
}

void weights_reset(struct thread *thread)
{
    const pid_t tid = thread->tid;
    const struct weight seen = read_ticked_clocks(tid);
    const uint64_t exact = sys_time(thread_clock(tid, CPU_CLOCK_EXACT));
    /* A random start gives a thread that ends before a long interval its chance of a sample. */
    const uint64_t dice = (sys_time(CLOCK_MONOTONIC) + (uint64_t)tid) * GOLDEN_RATIO >> 16;
    const int64_t phase = (int64_t)dice % unit_ns();

    *weights_of(thread) = (struct weights){
        .user_seen = seen.user_ns,
        .kernel_seen = seen.kernel_ns,
        .user_pending = phase,
        .kernel_pending = phase,
        .origin = exact,
        .accounted = exact,
    };
}

void weights_join_family(struct thread *thread, uintptr_t routine)
{
    if (session->begins_at == 0)
        weights_of(thread)->family = &families[routine * GOLDEN_RATIO >> (64 - FAMILY_BITS)];
}

bool weights_charge_birth(struct thread *thread)
{
    struct weights *const weights = weights_of(thread);
    static _Atomic uint64_t uncharged;
    const uint64_t unit = (uint64_t)unit_ns();
    /* Ending the thread will cost the kernel about as much as starting it did. */
    const uint64_t cost = 2 * weights->origin, before = atomic_fetch_add(&uncharged, cost);
    const uint64_t due = (before + cost) / unit * unit - before / unit * unit;

    weights->kernel_pending += (int64_t)due;
    weights->accounted -= due;
    return due > 0;
}

static int64_t owed_at(const struct weights *weights, uint64_t exact)
{
    return (int64_t)(exact - weights->accounted - weights->held.user_ns - weights->held.kernel_ns);
}

static int64_t owed_ns(const struct weights *weights)
{
    return owed_at(weights, sys_time(CLOCK_THREAD_CPUTIME_ID));
}

void weights_bequeath(struct thread *thread)
{
    const struct weights *const weights = weights_of(thread);
    struct family *const family = weights->family;

    if (!family)
        return;
    const uint64_t exact = sys_time(CLOCK_THREAD_CPUTIME_ID);
    const int64_t before = family->owed_ns;
    family->used_ns += exact - weights->origin;
    family->owed_ns +=
        within(before + owed_at(weights, exact), MAX_UNITS_BEQUEATHED * unit_ns()) - before;
}

static uint64_t take_whole_units(int64_t *pending, uint64_t *seen, uint64_t clock)
{
    *pending += (int64_t)(clock - *seen);
    *seen = clock;

    const int64_t taken = *pending > 0 ? *pending - *pending % unit_ns() : 0;
    *pending -= taken;
    return (uint64_t)taken;
}

/* Ticks can be further out than steering can mend. On a crowded machine, a thread can be switched
 * in just after each tick and out before the next; one that wakes in step with them meets all.
 * Gives what to add to a sample of `ns`. */
static int64_t beyond_steering(int64_t owed, uint64_t ns)
{
    const int64_t units = owed / unit_ns();

    return MAX((units - within(units, UNITS_LEFT_TO_STEERING)) * unit_ns(), -(int64_t)ns);
}

static void note_if_mostly_missed(uint64_t caught_up_ns, uint64_t used_ns)
{
    if (caught_up_ns > 100 * NS_PER_MS && caught_up_ns > used_ns / 4)
        note_raise(NOTE_TICKS_MISSED);
}

static uint64_t held_to_exact_clock(struct weights *weights, uint64_t ns, int64_t owed)
{
    const int64_t change = beyond_steering(owed, ns);

    if (change < 0) {
        weights->surplus_ns += (uint64_t)-change;
        if (weights->surplus_ns > 100 * NS_PER_MS && weights->surplus_ns > weights->used_ns / 2)
            pacing_note_surplus();
    } else if (change > 0) {
        weights->caught_up_ns += (uint64_t)change;
        note_if_mostly_missed(weights->caught_up_ns, weights->used_ns);
    }
    return ns + (uint64_t)change;
}

/* A thread's first tick also stands for those of its family that no tick met. */
static uint64_t with_inheritance(struct weights *weights, uint64_t ns)
{
    struct family *const family = weights->family;

    if (!family || weights->has_inherited)
        return ns;
    const int64_t change =
        within(beyond_steering(family->owed_ns, ns), MAX_UNITS_INHERITED * unit_ns());
    weights->has_inherited = true;
    weights->accounted -= (uint64_t)change;
    family->owed_ns -= change;
    family->caught_up_ns += (uint64_t)MAX(change, 0);
    note_if_mostly_missed(family->caught_up_ns, family->used_ns);
    return ns + (uint64_t)change;
}

static struct weight due_at_tick(struct weights *weights, enum tick_duty duty)
{
    const struct weight now = read_ticked_clocks(0);
    const bool has_ticked =
        now.user_ns != weights->user_seen || now.kernel_ns != weights->kernel_seen;

    /* Signals that outlast the perf period make it skip beats, and then their ticks are needed. */
    if (duty == TICK_WAS_COUNTED && now.kernel_ns > weights->kernel_seen &&
        owed_ns(weights) < UNITS_LEFT_TO_STEERING / 2 * unit_ns())
        weights->kernel_pending -= (int64_t)session->tick_ns;
    struct weight due = {
        take_whole_units(&weights->user_pending, &weights->user_seen, now.user_ns),
        take_whole_units(&weights->kernel_pending, &weights->kernel_seen, now.kernel_ns),
    };

    if (duty != TICK_COUNTS_ALL)
        due.user_ns = 0;
    if (duty != TICK_COUNTS_ALL && due.kernel_ns == 0)
        return due;
    const uint64_t exact = sys_time(CLOCK_THREAD_CPUTIME_ID), total = due.user_ns + due.kernel_ns;
    uint64_t *const share = due.user_ns ? &due.user_ns : &due.kernel_ns;
    weights->used_ns = exact - weights->origin;
    if (total != 0)
        *share = held_to_exact_clock(weights, *share, owed_at(weights, exact) - (int64_t)total);
    if (total != 0 && has_ticked) /* or it is the charge for a birth */
        *share = with_inheritance(weights, *share);
    return due;
}

/* Perf periods are lost while a handler outlasts them. Samples that are spaced out are few enough
 * for each to be steered by the exact clock. */
static uint64_t steered(const struct weights *weights, uint64_t ns)
{
    const int64_t owed = owed_ns(weights) - (int64_t)ns, least = -(int64_t)ns / 2;
    const int64_t change = owed / (1 + UNITS_LEFT_TO_STEERING * unit_ns() / (int64_t)ns);

    return ns + (uint64_t)(change > least ? change : least);
}

static uint64_t take_if_enough(uint64_t *held, uint64_t due, uint64_t least)
{
    const uint64_t total = *held + due;

    *held = due == 0 || total < least ? total : 0;
    return total - *held;
}

static HOT struct weight spaced_out(struct thread *thread, struct weight due)
{
    struct weights *const weights = weights_of(thread);
    const uint64_t spacing = governor_spacing_ns(thread);

    due.user_ns = take_if_enough(&weights->held.user_ns, due.user_ns, spacing);
    due.kernel_ns = take_if_enough(&weights->held.kernel_ns, due.kernel_ns, spacing);
    if (spacing && due.user_ns && !due.kernel_ns)
        due.user_ns = steered(weights, due.user_ns);
    return due;
}

HOT struct weight weights_of_tick(struct thread *thread, enum tick_duty duty)
{
    return spaced_out(thread, due_at_tick(weights_of(thread), duty));
}

HOT struct weight weights_of_periods(struct thread *thread, struct weight due)
{
    return spaced_out(thread, due);
}

void weights_skip_ticks(struct thread *thread)
{
    const struct weight now = read_ticked_clocks(0);

    weights_of(thread)->user_seen = now.user_ns;
    weights_of(thread)->kernel_seen = now.kernel_ns;
}

uint64_t weights_used_ns(const struct thread *thread)
{
    return sys_time(CLOCK_THREAD_CPUTIME_ID) - weights_of(thread)->origin;
}

HOT uint64_t weights_settle(struct thread *thread, uint64_t ns)
{
    struct weights *const weights = weights_of(thread);

    ns = ns * (uint64_t)(CORRECTION_STEPS + weights->correction) / CORRECTION_STEPS;
    ns = (ns + NS_PER_US / 2) / NS_PER_US * NS_PER_US; /* as the file will have it */
    weights->accounted += ns;
    return ns;
}

HOT bool weights_review(struct thread *thread, uint64_t now)
{
    struct weights *const weights = weights_of(thread);

    if (now < weights->next_review)
        return false;
    if (weights->next_review != 0)
        weights->correction = within(owed_ns(weights) / unit_ns(), MAX_CORRECTION);
    weights->next_review = now + REVIEW_PERIOD_NS;
    return true;
}

static void forget_families(void)
{
    memset(families, 0, sizeof families);
}

AFTER_FORK(forget_families);
