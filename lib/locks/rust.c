/* Condvar, Once and parking sleep in the same call. The values in their words tell them apart, so a
 * stripped program works too. */
#include "locks/rust.h"

#include <linux/futex.h>

#include "locks/contention.h"

/* A Mutex is 0 if free, 1 if locked, or this. A Condvar counts its notifications, and so passes
 * through the same value, but has gone beyond it by the time that anyone is woken. */
enum { MUTEX_CONTENDED = 2 };

/* An RwLock is a state, on which readers sleep, and then a counter, on which writers do. */
#define WRITERS_WAITING UINT32_C(0x80000000)
#define READERS_WAITING UINT32_C(0x40000000)
#define WRITE_LOCKED UINT32_C(0x3fffffff)
enum { MAX_LIKELY_READERS = 4096 };

typedef const _Atomic uint32_t futex_word;

/* No mutex has an odd address. */
static uintptr_t rwlock_at(uintptr_t state)
{
    return state + 1;
}

static bool is_awaited_rwlock(uintptr_t address, uint32_t state, uint32_t waiting)
{
    const uint32_t held = state & WRITE_LOCKED;

    /* So is a parked thread's word. A lock gets there by way of a state that leaves no doubt. */
    if (state == UINT32_MAX)
        return account_of(rwlock_at(address)) != NULL;
    return state & waiting && (held == WRITE_LOCKED ||
                               (state & WRITERS_WAITING && held > 0 && held <= MAX_LIKELY_READERS));
}

/* Or 0. */
static uintptr_t lock_slept_on(futex_word *word, uint32_t expected)
{
    const uintptr_t address = (uintptr_t)word, before = address - sizeof *word;

    if (is_awaited_rwlock(address, expected, READERS_WAITING))
        return rwlock_at(address);
    if (page_start(address) != address && is_awaited_rwlock(before, word[-1], WRITERS_WAITING))
        return rwlock_at(before);
    return expected == MUTEX_CONTENDED ? address : 0;
}

static struct account *account_woken_at(futex_word *word, int sleepers)
{
    const uintptr_t address = (uintptr_t)word;
    struct account *const of_mutex = sleepers == 1 ? account_in_debt(address) : NULL;

    if (of_mutex)
        return *word <= MUTEX_CONTENDED ? of_mutex : NULL;
    return account_in_debt(rwlock_at(sleepers == 1 ? address - sizeof *word : address));
}

long rust_futex(system_call *call, long word, long operation, long value, long timeout, long other,
                long bits)
{
    futex_word *const futex = (futex_word *)word;
    const bool may_be_wait = (int)operation == FUTEX_WAIT_BITSET_PRIVATE && !timeout &&
                             (uint32_t)bits == FUTEX_BITSET_MATCH_ANY;
    const uintptr_t lock = may_be_wait ? lock_slept_on(futex, (uint32_t)value) : 0;
    struct account *const woken =
        (int)operation == FUTEX_WAKE_PRIVATE ? account_woken_at(futex, (int)value) : NULL;

    if (woken) {
        const struct release release = contention_begin_release(woken);
        const long result = call(SYS_futex, word, operation, value, timeout, other, bits);
        contention_end_release(release);
        return result;
    }
    if (!lock)
        return call(SYS_futex, word, operation, value, timeout, other, bits);

    const struct lock_wait wait = contention_begin_wait(lock);
    const long result = call(SYS_futex, word, operation, value, timeout, other, bits);
    const bool is_lock = lock != (uintptr_t)word || *futex <= MUTEX_CONTENDED;
    contention_end_wait(&wait, is_lock ? WAIT_ACQUIRED : WAIT_MISTAKEN);
    return result;
}
