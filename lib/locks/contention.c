#include "locks/contention.h"

#include "locks/threshold.h"
#include "signal/sample/events.h"
#include "signal/sample/lock_hooks.h"

enum { ACCOUNTS = sizeof accounts / sizeof *accounts };

_Alignas(64) struct account accounts[ACCOUNTS];

/* The stack that last released an account's lock, of those that were captured. */
static struct holder {
    atomic_bool is_taken; /* by the one thread that may use `stack` */
    _Atomic uintptr_t lock;
    _Atomic uint64_t owed_ns;
    struct event *stack;
} holders[ACCOUNTS];

/* A debt is a line over time, so that it fits in one word: the number of waiters in the low bits,
 * and above them what it would come to at time 0, modulo 78 hours. */
enum { WAITER_BITS = 16, WAITER_MASK = (1 << WAITER_BITS) - 1 };

static uint64_t one_waiter_from(uint64_t time)
{
    return 1 - (time << WAITER_BITS);
}

static uint64_t take_debt(struct account *account, uint64_t now)
{
    uint64_t debt = account->debt;

    for (;;) {
        const uint64_t cleared = (debt & WAITER_MASK) * one_waiter_from(now);
        const int64_t ns = (int64_t)(debt - cleared) >> WAITER_BITS;
        if (ns < 0 && cleared) /* another thread has taken it, with a later time */
            return 0;
        if (atomic_compare_exchange_weak(&account->debt, &debt, cleared))
            return ns < 0 ? 0 : (uint64_t)ns;
    }
}

/* Threads that race to open one lock's account try the same place first. */
static struct account *open_account(uintptr_t lock)
{
    struct account *account = account_of(lock);

    for (unsigned i = 0; !account && i < ACCOUNT_WAYS; i++) {
        struct account *const place =
            &bucket_of(lock)[((hash_of_lock(lock) >> 32) + i) % ACCOUNT_WAYS];
        uintptr_t other = place->lock;
        uint64_t debt = place->debt;

        if (!(debt & WAITER_MASK) && atomic_compare_exchange_strong(&place->lock, &other, lock))
            atomic_compare_exchange_strong(&place->debt, &debt, 0);
        account = account_of(lock);
    }
    return account;
}

struct lock_wait contention_begin_wait(uintptr_t lock)
{
    if (!&sampler_events || !sampler_events.records_locks())
        return (struct lock_wait){0};
    const struct lock_wait wait = {lock, open_account(lock), sampler_events.now()};

    if (wait.account)
        wait.account->debt += one_waiter_from(wait.began);
    return wait;
}

static struct event_record event_of(enum event_type kind, uintptr_t lock, uint64_t ns,
                                    uint32_t one_in)
{
    return (struct event_record){.kind = kind,
                                 .amount = ns,
                                 .one_in = one_in,
                                 .flags = lock & RUNTIME_LOCK ? EVENT_OF_METHOD : 0};
}

/* The waiter may wake before the holder's stack is captured. Whichever is last records the rest. */
static void pay_what_is_owed(struct holder *holder, uint64_t now)
{
    while (holder->owed_ns && !atomic_exchange(&holder->is_taken, true)) {
        const uint64_t ns = atomic_exchange(&holder->owed_ns, 0);
        const struct event_record event =
            event_of(EVENT_DELAY, holder->lock, ns, threshold_pick(ns, now));

        if (event.one_in && holder->lock)
            sampler_events.record_kept(holder->stack, &event);
        holder->is_taken = false;
    }
}

static void leave_account(const struct lock_wait *wait, enum wait_end end, uint64_t now)
{
    struct holder *const holder = &holders[wait->account - accounts];

    /* A fork in a signal handler has emptied it. */
    if (!(wait->account->debt & WAITER_MASK))
        return;
    wait->account->debt -= one_waiter_from(end == WAIT_MISTAKEN ? wait->began : now);
    if (end == WAIT_ACQUIRED_SHARED) {
        take_debt(wait->account, now);
    } else if (end == WAIT_ACQUIRED && holder->lock == wait->lock) {
        holder->owed_ns += take_debt(wait->account, now);
        pay_what_is_owed(holder, now);
    }
}

void contention_end_wait(const struct lock_wait *wait, enum wait_end end)
{
    if (!wait->lock)
        return;
    const uint64_t now = sampler_events.now(), ns = now - wait->began;

    if (wait->account)
        leave_account(wait, end, now);
    if (end == WAIT_ABANDONED || end == WAIT_MISTAKEN)
        return;
    const struct event_record event = event_of(EVENT_WAIT, wait->lock, ns, threshold_pick(ns, now));
    if (event.one_in)
        sampler_events.record(&event);
}

struct release contention_begin_release(struct account *account)
{
    struct holder *const holder = &holders[account - accounts];
    const uint64_t now = sampler_events.now(), ns = take_debt(account, now);
    const uint32_t one_in = threshold_pick(ns, now);
    const uintptr_t lock = account->lock;

    if (!one_in || atomic_exchange(&holder->is_taken, true))
        return (struct release){lock, ns, one_in, NULL};
    holder->lock = lock;
    return (struct release){lock, ns, one_in, holder};
}

void contention_end_release(struct release release)
{
    struct holder *const holder = release.holder;

    if (!release.one_in)
        return;
    const struct event_record event =
        event_of(EVENT_DELAY, release.lock, release.ns, release.one_in);
    if (!holder) {
        sampler_events.record(&event);
        return;
    }
    if (!sampler_events.record_and_keep(&event, &holder->stack))
        holder->lock = 0;
    holder->is_taken = false;
    pay_what_is_owed(holder, sampler_events.now());
}

void contention_release(uintptr_t lock)
{
    struct account *const account = account_in_debt(lock);

    if (account)
        contention_end_release(contention_begin_release(account));
}

void contention_forget_all(void)
{
    for (size_t i = 0; i < ACCOUNTS; i++) {
        if (!accounts[i].lock)
            continue;
        accounts[i].debt = 0;
        holders[i].lock = 0;
        holders[i].owed_ns = 0;
        holders[i].is_taken = false;
    }
}
