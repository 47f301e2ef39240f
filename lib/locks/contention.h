/* Charges each wait for a lock to the waiter, and to those that held the lock meanwhile.
 *
 * A lock that has waiters runs up a debt: one nanosecond for each of them in every nanosecond.
 * Whoever releases it is charged the debt so far. What is added until the next waiter has woken
 * goes to that same stack. A lock is only a number here, so it may be freed as soon as it is
 * released.
 *
 * Nothing here waits or changes errno, and all of it is signal-safe. */
#ifndef LOCKS_CONTENTION_H
#define LOCKS_CONTENTION_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/attributes.h"
#include "format/hash.h"

enum { ACCOUNT_BUCKET_BITS = 8, ACCOUNT_WAYS = 4 };

/* A lock that has had a waiter keeps its account until another needs the place. */
struct account {
    _Atomic uintptr_t lock;
    _Atomic uint64_t debt; /* 0 if nobody waits and all is paid */
};

extern struct account accounts[ACCOUNT_WAYS << ACCOUNT_BUCKET_BITS] NOT_EXPORTED;

static inline uint64_t hash_of_lock(uintptr_t lock)
{
    return lock * GOLDEN_RATIO;
}

static inline struct account *bucket_of(uintptr_t lock)
{
    return &accounts[(hash_of_lock(lock) >> (64 - ACCOUNT_BUCKET_BITS)) * ACCOUNT_WAYS];
}

/* This and the next are all that a release costs when nobody waits: one line of the cache. */
static inline struct account *account_of(uintptr_t lock)
{
    struct account *const bucket = bucket_of(lock);

#pragma GCC unroll 4
    for (int way = 0; way < ACCOUNT_WAYS; way++) {
        if (atomic_load_explicit(&bucket[way].lock, memory_order_relaxed) == lock)
            return &bucket[way];
    }
    return NULL;
}

static inline struct account *account_in_debt(uintptr_t lock)
{
    struct account *const account = account_of(lock);

    return account && atomic_load_explicit(&account->debt, memory_order_relaxed) ? account : NULL;
}

struct lock_wait {
    uintptr_t lock;          /* 0 if locks are not being recorded */
    struct account *account; /* NULL if there was no room */
    uint64_t began;
};

enum wait_end {
    WAIT_ACQUIRED,
    WAIT_ACQUIRED_SHARED, /* perhaps from another process, whose stack we cannot know */
    WAIT_GAVE_UP,         /* the holder still has it */
    WAIT_ABANDONED,       /* the same, and the waiter's stack is gone */
    WAIT_MISTAKEN,        /* it was no lock, or the call failed at once */
};

struct lock_wait contention_begin_wait(uintptr_t lock);
void contention_end_wait(const struct lock_wait *wait, enum wait_end end);

/* The first goes before the release, while the debt is still this holder's alone. The second goes
 * after it, and captures the stack. */
struct release {
    uintptr_t lock;
    uint64_t ns;
    uint32_t one_in; /* 0 unless it is in the sample */
    struct holder *holder;
};

struct release contention_begin_release(struct account *account);
void contention_end_release(struct release release);

/* Both, for a lock that is released in a way that we cannot stand around. */
void contention_release(uintptr_t lock);

/* For a forked child, where no thread waits. */
void contention_forget_all(void);

#endif
