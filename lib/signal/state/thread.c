#include "signal/state/thread.h"

#include <linux/auxvec.h>
#include <sys/auxv.h>

#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/base/valgrind.h"

enum {
    /* Go's handlers, or the JVM's stack walker, run there too. Untouched pages cost nothing. */
    OWN_STACK_BYTES = 80 << 10,
    MAX_SPARE_STACKS = 8,
    FIRST_THREADS = 8,
};

SIGNAL_SAFE_TLS struct thread *current_thread;
struct thread *_Atomic all_threads;
struct lock threads_lock;

static struct thread *free_threads;
static void *spare_stacks[MAX_SPARE_STACKS];
static unsigned spare_stack_count;
static atomic_uint allocated;

static size_t thread_bytes(void)
{
    return (sizeof(struct thread) + (size_t)(__stop_thread_parts - __start_thread_parts) + 15) &
           ~15u;
}

static size_t stack_bytes(void)
{
    return page_end(OWN_STACK_BYTES + getauxval(AT_MINSIGSTKSZ));
}

static struct thread *take_free_thread(void)
{
    static char *block;
    static size_t left_in_block, made;
    struct thread *thread = free_threads;

    if (thread) {
        free_threads = thread->next_free;
        return thread;
    }
    if (left_in_block == 0) {
        const size_t count = FIRST_THREADS + made / 8;
        block = footprint_take(count * thread_bytes(), made ? FOOTPRINT_GROWTH : FOOTPRINT_BASE);
        if (!block)
            return NULL;
        left_in_block = count;
        made += count;
    }
    thread = (struct thread *)(block + --left_in_block * thread_bytes());
    thread->next = all_threads;
    all_threads = thread;
    return thread;
}

struct thread *thread_allocate(void)
{
    const size_t size = stack_bytes();
    struct thread *thread = take_free_thread();

    if (!thread)
        return NULL;
    allocated++;
    void *stack = spare_stack_count ? spare_stacks[--spare_stack_count]
                                    : footprint_take(size, FOOTPRINT_STACK);
    if (!stack) {
        thread_free(thread);
        return NULL;
    }
    thread->own_stack = (struct address_range){(uintptr_t)stack, (uintptr_t)stack + size};
    return thread;
}

void thread_enter(struct thread *thread, uintptr_t id, struct address_range stack)
{
    thread->id = id;
    thread->stack = stack;
    thread->frames_end = stack.high;
    thread->tid = (pid_t)sys(gettid);
    current_thread = thread;
}

bool thread_enter_as_guest(void)
{
    static void *_Atomic memory;
    char *const stack = footprint_take_once(&memory, stack_bytes() + thread_bytes());

    if (!stack)
        return false;
    struct thread *const guest = memset(stack + stack_bytes(), 0, thread_bytes());
    guest->own_stack = (struct address_range){(uintptr_t)stack, (uintptr_t)guest};
    thread_enter(guest, 0, (struct address_range){0, 0});
    return true;
}

void thread_free(struct thread *thread)
{
    const struct address_range stack = thread->own_stack;

    if (thread == current_thread)
        current_thread = NULL;
    if (thread->tid != 0 && spare_stack_count < MAX_SPARE_STACKS)
        spare_stacks[spare_stack_count++] = (void *)stack.low;
    else if (stack.low)
        footprint_give_back((void *)stack.low, stack.high - stack.low, FOOTPRINT_STACK);
    memset((void *)&thread->tid, 0, thread_bytes() - offsetof(struct thread, tid));
    thread->next_free = free_threads;
    free_threads = thread;
    allocated--;
}

void thread_drop_spare_stacks(void)
{
    while (spare_stack_count > 0)
        footprint_give_back(spare_stacks[--spare_stack_count], stack_bytes(), FOOTPRINT_STACK);
}

unsigned thread_count(void)
{
    return allocated;
}

void thread_set_name(struct thread *thread, const char *name)
{
    memcpy(thread->name, name, strnlen(name, sizeof thread->name - 1) + 1);
}

void thread_set_labels(struct thread *thread, uint32_t labels)
{
    thread->labels = labels;
}

HOT REALIGNS_STACK void thread_run_on_own_stack(void (*job)(void *), void *argument)
{
    const struct thread *thread = current_thread;

    valgrind_hide_errors(true);
    if (!thread || range_holds(thread->own_stack, (uintptr_t)__builtin_frame_address(0)) ||
        valgrind_is_running())
        job(argument);
    else
        arch_call_on_stack(argument, job, thread->own_stack.high);
    valgrind_hide_errors(false);
}

HOT bool thread_can_have_room_for_job(const struct thread *thread)
{
    return !valgrind_is_running() || thread->stack.high - thread->stack.low >= OWN_STACK_BYTES;
}

HOT bool thread_has_room_for_job(const struct thread *thread)
{
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);

    return !valgrind_is_running() ||
           (range_holds(thread->stack, here) && here - thread->stack.low >= OWN_STACK_BYTES);
}

static void forget_other_threads(void)
{
    /* Another thread may have been changing the lists. Their spare stacks are the price. */
    if (!lock_try(&threads_lock))
        spare_stack_count = 0;
    free_threads = NULL;
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        lock_release(&thread->inspection);
        if (thread->tid == 0) /* starting or ending: its stack may be in two places */
            thread->own_stack.low = 0;
        if (thread == current_thread)
            thread->tid = (pid_t)sys(gettid);
        else
            thread_free(thread);
    }
    allocated = current_thread != NULL;
    lock_release(&threads_lock);
}

AFTER_FORK(forget_other_threads);
