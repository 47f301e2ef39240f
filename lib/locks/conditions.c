/* Waiting on a condition is idleness, and releases a mutex. But CPython's GIL and HotSpot's
 * monitors are locks that are built on conditions: the waiter waits on one, and the holder signals
 * it. */
#include <dlfcn.h>
#include <link.h>

#include "lifecycle/linking/next.h"
#include "locks/contention.h"
#include "locks/mutex.h"
#include "locks/rust.h"

/* The calling thread's wait for such a lock, which may take several waits on a condition. */
static SIGNAL_SAFE_TLS struct lock_wait awaited;

/* Which lock a signal of each condition releases. */
enum { ALIAS_BITS = 12 };
static struct alias {
    _Atomic uintptr_t condition, lock;
} aliases[1 << ALIAS_BITS];

static struct alias *alias_of(const pthread_cond_t *condition)
{
    return &aliases[hash_of_lock((uintptr_t)condition) >> (64 - ALIAS_BITS)];
}

static void begin_wait(uintptr_t lock)
{
    if (!awaited.lock)
        awaited = contention_begin_wait(lock);
}

static void end_wait_as(enum wait_end end)
{
    const struct lock_wait wait = awaited;

    awaited.lock = 0;
    contention_end_wait(&wait, end);
}

static void end_wait(void)
{
    end_wait_as(WAIT_ACQUIRED);
}

/* The end of CPython's struct _gil_runtime_state, which lies in _PyRuntime. */
struct gil {
    int is_locked;
    unsigned long switch_number;
    pthread_cond_t condition; /* is waited on with a deadline, by a thread that wants the GIL */
    pthread_mutex_t mutex;
    pthread_cond_t switch_condition; /* with none, by one that was made to give it up */
    pthread_mutex_t switch_mutex;
};

extern const char python_runtime[] __asm__("_PyRuntime")
    __attribute__((weak, visibility("default")));
static size_t python_runtime_size;

static __attribute__((constructor)) void find_python(void)
{
    const ElfW(Sym) *symbol = NULL;
    Dl_info place;

    if (python_runtime && dladdr1(python_runtime, &place, (void **)&symbol, RTLD_DL_SYMENT) &&
        symbol)
        python_runtime_size = symbol->st_size;
}

static const struct gil *gil_with(const pthread_cond_t *condition)
{
    return (const struct gil *)((const char *)condition - offsetof(struct gil, condition));
}

/* Nothing else in there has conditions. */
static bool is_of_gil(const pthread_cond_t *condition, const pthread_mutex_t *mutex)
{
    return (uintptr_t)condition - (uintptr_t)python_runtime < python_runtime_size &&
           (const void *)mutex == condition + 1;
}

static void before_condition(pthread_cond_t *condition, pthread_mutex_t *mutex, bool is_timed)
{
    const bool is_gil = is_of_gil(condition, mutex);

    if (!mutex_is_nested(mutex))
        contention_release((uintptr_t)mutex);
    if (is_gil && !is_timed) {
        begin_wait((uintptr_t)condition - offsetof(struct gil, switch_condition) +
                   offsetof(struct gil, condition));
        return;
    }
    if (is_gil)
        begin_wait((uintptr_t)condition);
    if (awaited.lock) {
        alias_of(condition)->lock = awaited.lock;
        alias_of(condition)->condition = (uintptr_t)condition;
    }
}

static void after_condition(pthread_cond_t *condition)
{
    if (awaited.lock & RUNTIME_LOCK)
        atomic_compare_exchange_strong(&alias_of(condition)->condition,
                                       &(uintptr_t){(uintptr_t)condition}, 0);
    else if (awaited.lock != (uintptr_t)condition)
        end_wait_as(WAIT_GAVE_UP);
    else if (!gil_with(condition)->is_locked)
        end_wait_as(WAIT_ACQUIRED);
}

/* The version is hidden for the reason that interpose/conditions.c gives. */
WRAPS_VERSION(versioned_cond_signal, pthread_cond_signal, "@", NEW_CONDITIONS);
EXPORTED int versioned_cond_signal(pthread_cond_t *condition)
{
    const struct alias *const alias = alias_of(condition);
    struct account *const account =
        alias->condition == (uintptr_t)condition ? account_in_debt(alias->lock) : NULL;

    if (!account)
        return NEXT_OF(versioned_cond_signal)(condition);
    const struct release release = contention_begin_release(account);
    const int result = NEXT_OF(versioned_cond_signal)(condition);
    contention_end_release(release);
    return result;
}

EXPORTED const struct lock_hooks sampler_lock_hooks = {
    .before_condition = before_condition,
    .after_condition = after_condition,
    .futex = rust_futex,
    .after_fork = contention_forget_all,
    .begin_wait = begin_wait,
    .end_wait = end_wait,
};
