#include "runtime/threads.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "runtime/observer.h"
#include "signal/clock.h"
#include "signal/host_sigprof.h"
#include "signal/notes.h"
#include "signal/session.h"

enum {
    /* Go's handlers, or the JVM's stack walker, run there too. Untouched pages cost nothing. */
    OWN_STACK_BYTES = 80 << 10,
    MAX_SPARE_STACKS = 8,
    THREADS_PER_BLOCK = 128,
    MAIN_STACK_GAP = 128 << 20, /* the least that the kernel keeps free for the main stack */
};

extern void *__libc_stack_end;

static pthread_key_t exit_key;
static size_t own_stack_size;
static struct thread *free_threads;
static void *spare_stacks[MAX_SPARE_STACKS];
static unsigned spare_stack_count;
static atomic_uint taken_count;

static struct thread *take_free_thread(void)
{
    static struct thread first, *unused = &first;
    static unsigned unused_count = 1;
    struct thread *thread = free_threads;

    if (thread) {
        taken_count++;
        free_threads = thread->next_free;
        return thread;
    }
    if (unused_count == 0) {
        unused = sys_allocate(THREADS_PER_BLOCK * sizeof *unused);
        if (!unused)
            return NULL;
        unused_count = THREADS_PER_BLOCK;
    }
    taken_count++;
    unused_count--;
    thread = unused++;
    thread->next = all_threads;
    all_threads = thread;
    return thread;
}

static void recycle(struct thread *thread)
{
    void *stack = (void *)thread->own_stack.low;

    if (stack && spare_stack_count < MAX_SPARE_STACKS)
        spare_stacks[spare_stack_count++] = stack;
    else if (stack)
        sys(munmap, stack, own_stack_size);
    memset((void *)&thread->tid, 0, sizeof *thread - offsetof(struct thread, tid));
    thread->next_free = free_threads;
    free_threads = thread;
    taken_count--;
}

struct thread *threads_prepare(size_t stack_size)
{
    const uint64_t mask = lock_take_unsignalled(&threads_lock);

    struct thread *thread = take_free_thread();
    void *stack = NULL;
    if (thread)
        stack =
            spare_stack_count ? spare_stacks[--spare_stack_count] : sys_allocate(own_stack_size);
    if (stack) {
        thread->own_stack =
            (struct address_range){(uintptr_t)stack, (uintptr_t)stack + own_stack_size};
        thread->wait = stack;
        thread->stack_size = stack_size;
        thread->blocks_sigprof = host_sigprof_is_blocked(mask);
    } else {
        if (thread)
            recycle(thread);
        note_raise(NOTE_NO_THREAD_MEMORY);
    }
    if (current_thread && session.mode != MODE_ITIMER)
        clock_leave_itimer();
    lock_release_and_restore(&threads_lock, mask);
    return stack ? thread : NULL;
}

void threads_release(struct thread *thread)
{
    const uint64_t mask = sys_block_signals();

    sys(munmap, thread->own_stack.low, own_stack_size);
    thread->own_stack.low = 0;
    lock_take(&threads_lock);
    recycle(thread);
    lock_release_and_restore(&threads_lock, mask);
}

void threads_install_own_stack(const struct thread *thread)
{
    const stack_t own = {.ss_sp = (void *)thread->own_stack.low, .ss_size = own_stack_size};

    sys(sigaltstack, &own, NULL);
}

static void enter(struct thread *thread, struct address_range stack, bool newborn)
{
    const uint64_t mask = sys_block_signals();
    const bool blocks_sigprof = thread->blocks_sigprof || mask & SIGNAL_BIT(SIGPROF);

    thread->id = (uintptr_t)pthread_self();
    thread->stack = stack;
    sys(sigaltstack, NULL, &thread->host_alternate_stack);
    threads_install_own_stack(thread);
    current_thread = thread;
    thread->blocks_sigprof = false;
    host_sigprof_set_blocked(blocks_sigprof, mask, mask);
    pthread_setspecific(exit_key, thread);

    lock_take(&threads_lock);
    thread->tid = (pid_t)sys(gettid);
    clock_start(thread);
    if (newborn)
        clock_charge_birth(thread);
    lock_release_and_restore(&threads_lock, mask & ~SIGNAL_BIT(SIGPROF));
}

/* glibc puts a thread's descriptor, which is smaller than a page, at the top of its stack. Asking
 * pthread_getattr_np instead would give every thread a malloc arena. */
void threads_enter(struct thread *thread)
{
    const uintptr_t top = (uintptr_t)pthread_self();

    enter(thread, (struct address_range){top + PAGE_BYTES - thread->stack_size, top}, true);
}

static struct address_range stack_of_caller(void)
{
    struct rlimit limit = {0};
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    if (sys(gettid) == sys(getpid)) { /* pthread_getattr_np would read /proc/self/maps */
        const uintptr_t top = (uintptr_t)__libc_stack_end + WORD_BYTES;
        getrlimit(RLIMIT_STACK, &limit);
        size = limit.rlim_cur < MAIN_STACK_GAP ? limit.rlim_cur : MAIN_STACK_GAP;
        return (struct address_range){top - size, top};
    }
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct address_range){(uintptr_t)low, (uintptr_t)low + size};
}

struct thread *threads_adopt_caller(void)
{
    struct thread *thread = current_thread;

    if (!thread && (thread = threads_prepare(0)))
        enter(thread, stack_of_caller(), false);
    return thread;
}

static void leave(void *argument)
{
    struct thread *thread = argument;
    stack_t installed = {0};

    /* Asking for a second round lets the program's own destructors be sampled first. */
    if (++thread->destructor_rounds < 2 && pthread_setspecific(exit_key, thread) == 0)
        return;
    if (taken_count == 1) { /* it goes on to run the atexit hooks */
        observer_stop();
        return;
    }
    const uint64_t mask = sys_block_signals();
    sys(sigaltstack, NULL, &installed);
    if ((uintptr_t)installed.ss_sp == thread->own_stack.low) {
        thread->host_alternate_stack.ss_flags =
            thread->host_alternate_stack.ss_size ? 0 : SS_DISABLE;
        sys(sigaltstack, &thread->host_alternate_stack, NULL);
    }
    lock_take(&threads_lock);
    clock_stop(thread);
    if (session.state == SESSION_RUNNING)
        weights_bequeath(&thread->weights);
    current_thread = NULL;
    recycle(thread);
    const bool was_last = taken_count == 0;
    lock_release(&threads_lock);
    /* A last tick may be pending, and there is no longer a stack for it. */
    sys_restore_signals(mask | SIGNAL_BIT(SIGPROF));
    if (was_last) /* or it would keep the process alive */
        observer_stop();
}

bool threads_init(void)
{
    const size_t signal_frame = getauxval(AT_MINSIGSTKSZ);

    own_stack_size = OWN_STACK_BYTES + page_end(signal_frame);
    return pthread_key_create(&exit_key, leave) == 0 && threads_adopt_caller();
}

void threads_after_fork(void)
{
    /* Another thread may have been changing the lists. Their spare stacks are the price. */
    if (!lock_try(&threads_lock))
        spare_stack_count = 0;
    free_threads = NULL;
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        lock_release(&thread->watch_lock);
        if (thread == current_thread) {
            thread->watch.is_on = false;
            thread->tid = (pid_t)sys(gettid);
            continue;
        }
        if (thread->tid == 0) /* starting or ending: its stack may be in two places */
            thread->own_stack.low = 0;
        recycle(thread);
    }
    taken_count = current_thread != NULL;
    clock_after_fork(current_thread);
    lock_release(&threads_lock);
}
