/* The program's threads. Anyone may read a `struct thread`; each module keeps what it needs of its
 * own in a part, which no other can see. Signal-safe. */
#ifndef STATE_THREAD_H
#define STATE_THREAD_H

#include "signal/base/lock.h"
#include "signal/base/memory.h"

/* The kernel keeps only the start of a name. A runtime may know the rest. */
enum { THREAD_NAME_BYTES = 64, KERNEL_NAME_LENGTH = 15 };

struct thread {
    struct thread *next; /* among all that were ever made; they are reused, never freed */
    struct thread *next_free;
    struct lock inspection; /* held while another thread looks at this one */
    _Atomic pid_t tid; /* 0 unless the thread is live; this and all below is cleared for reuse */
    uintptr_t id;      /* its pthread_t */
    struct address_range stack;
    uintptr_t frames_end;           /* above this, the stack holds thread-local data */
    struct address_range own_stack; /* where our handlers run */
    char name[THREAD_NAME_BYTES];
    _Atomic uint32_t labels;
    _Alignas(16) char parts[];
};

/* At file scope: gives every thread a `type`, all zeroes at first, and defines `accessor(thread)`
 * to reach it. The linker lays the parts out, by placing one model of each. */
#define THREAD_PART(type, accessor)                                                                \
    static const type accessor##_model IN_TABLE("thread_parts");                                   \
    static inline __typeof__(type) *accessor(const struct thread *thread)                          \
    {                                                                                              \
        return (void *)&thread                                                                     \
            ->parts[(uintptr_t)&accessor##_model - (uintptr_t)__start_thread_parts];               \
    }                                                                                              \
    _Static_assert(_Alignof(type) <= 16, "parts are aligned to 16 bytes")

/* Weak, for a program that links some of the modules, none of which has a part. */
extern __attribute__((weak, visibility("hidden"))) const char __start_thread_parts[],
    __stop_thread_parts[];

/* NULL in a thread that the library did not see start, or that is ending. */
extern SIGNAL_SAFE_TLS struct thread *current_thread;

extern struct thread *_Atomic all_threads;

/* Live threads. Without the lock, one may end meanwhile, but its memory stays readable. */
#define FOR_EACH_THREAD(thread)                                                                    \
    for (struct thread * (thread) = all_threads; (thread); (thread) = (thread)->next)              \
        if ((thread)->tid != 0)

/* Guards the list, and starting and stopping clocks. The next four need it. */
extern struct lock threads_lock;

/* With its own stack, or NULL if there is no memory. */
struct thread *thread_allocate(void);

/* For the thread itself: makes it current and live. */
void thread_enter(struct thread *thread, uintptr_t id, struct address_range stack);

/* For a thread that has no `struct thread`: makes a spare one current, until the caller resets
 * current_thread. There is one for all, so the caller sees to it that they take turns. The threads'
 * lock is not needed. Returns false if there is no memory. */
bool thread_enter_as_guest(void);

/* The stack of one that never entered is unmapped, in case that memory was what it lacked. */
void thread_free(struct thread *thread);

/* A few stacks of threads that have ended are kept for the next. */
void thread_drop_spare_stacks(void);

/* Of those that are allocated. */
unsigned thread_count(void);

void thread_set_name(struct thread *thread, const char *name);
void thread_set_labels(struct thread *thread, uint32_t labels);

/* The program's stack, or its alternate stack, may have no room for us. Signals must be blocked. */
void thread_run_on_own_stack(void (*job)(void *), void *argument);

/* Under valgrind the job runs where it is, and the calling thread may lack the stack for that, for
 * good or for now. */
bool thread_can_have_room_for_job(const struct thread *thread);
bool thread_has_room_for_job(const struct thread *thread);

#endif
