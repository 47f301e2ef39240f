/* What the library keeps for each of the program's threads. Signal-safe. */
#ifndef SIGNAL_THREAD_H
#define SIGNAL_THREAD_H

#include <stdatomic.h>

#include "signal/lock.h"
#include "signal/memory.h"
#include "signal/waits.h"
#include "signal/weights.h"

enum { THREAD_NAME_BYTES = 64 };

/* A SIGPROF of the program's own that it has blocked; see host_sigprof.h. */
struct held_signal {
    atomic_int state;
    siginfo_t info;
};

struct thread {
    struct thread *next; /* among all that were ever made; they are reused, never freed */
    struct thread *next_free;
    struct lock watch_lock;
    _Atomic pid_t tid; /* 0 unless the thread is live; this and all below is cleared for reuse */

    uintptr_t id; /* its pthread_t */
    struct address_range stack;
    struct address_range own_stack; /* where our handlers run */
    stack_t host_alternate_stack;   /* what the program believes; the size is 0 for none */
    union {
        void *(*posix)(void *);
        int (*c11)(void *);
    } routine;
    void *argument;
    size_t stack_size;
    unsigned destructor_rounds;

    atomic_bool capturing;
    bool has_timer;
    bool perf_tried;
    int timer;
    void *_Atomic perf_page;
    uint64_t perf_fingerprint; /* of the last signal's context, if perf sent it */
    struct weights weights;
    struct watch watch;
    struct queued_sample *wait; /* in the memory of own_stack */

    char name[THREAD_NAME_BYTES];
    uint64_t name_read_at; /* by the observer */
    _Atomic uint32_t labels;

    atomic_bool blocks_sigprof;
    atomic_bool awaits_sigprof;
    bool stepped_aside;
    unsigned waits_repeated;
    uint64_t mask_when_blocked;
    struct held_signal held;
};

/* NULL in a thread that the library did not see start, or that is ending. */
extern SIGNAL_SAFE_TLS struct thread *current_thread;

extern struct thread *_Atomic all_threads;

/* Live threads. Without the lock, one may end meanwhile, but its memory stays readable. */
#define FOR_EACH_THREAD(thread)                                                                    \
    for (struct thread * (thread) = all_threads; (thread); (thread) = (thread)->next)              \
        if ((thread)->tid != 0)

/* Guards the list, and starting and stopping clocks. */
extern struct lock threads_lock;

/* The program's stack, or its alternate stack, may have no room for us. Signals must be blocked. */
void thread_run_on_own_stack(void (*job)(void *), void *argument);

#endif
