#include "runtime/libunwind_calls.h"

#include <stdlib.h>
#include <unistd.h>

#include "signal/derive.h"
#include "signal/lock.h"

/* libunwind 1.6 takes 26 KB for an address space. */
enum { ALLOWANCE_BYTES = 128 << 10 };

static long as_from_libc(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

static int fill_signal_set(sigset_t *set)
{
    *signal_bits(set) = ALL_SIGNALS & ~UNBLOCKABLE_SIGNALS;
    return 0;
}

/* libunwind blocks signals around its mutex. In our handler they are blocked already. For the
 * program, SIGPROF must be blocked in earnest, or our handler would wait for its own thread. */
static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
    if (derive_in_progress())
        return 0;
    return (int)as_from_libc(sys(rt_sigprocmask, how, set, old, sizeof(uint64_t)));
}

/* The first word of a plain pthread_mutex_t takes the same values as our lock. */
static int init_mutex(struct lock *mutex)
{
    mutex->state = LOCK_FREE;
    return 0;
}

static int lock_mutex(struct lock *mutex)
{
    lock_take(mutex);
    return 0;
}

static int unlock_mutex(struct lock *mutex)
{
    lock_release(mutex);
    return 0;
}

static long map_memory(void *start, size_t size, int protection, int flags, int file, off_t offset)
{
    return as_from_libc(sys(mmap, start, size, protection, flags, file, offset));
}

/* In our handler libunwind allocates once, and never frees. */
static void *take_allowance(size_t size)
{
    static LARGE_VARIABLE char allowance[ALLOWANCE_BYTES];
    static bool is_taken;

    if (is_taken || size > sizeof allowance)
        return NULL;
    is_taken = true;
    return allowance;
}

static void *allocate(size_t size)
{
    return derive_in_progress() ? take_allowance(size) : malloc(size);
}

static void *allocate_zeroed(size_t count, size_t size)
{
    return derive_in_progress() ? take_allowance(count * size) : calloc(count, size);
}

/* As it sets itself up, libunwind looks for ways to test memory, which we never ask it to do. Its
 * pipe would take the program's lowest descriptor numbers, and some sandboxes kill on mincore. */
static int open_pipe(int ends[2], int flags)
{
    return (int)as_from_libc(derive_in_progress() ? -ENOSYS : sys(pipe2, ends, flags));
}

static int test_pages(void *start, size_t size, unsigned char *pages)
{
    return (int)as_from_libc(derive_in_progress() ? -ENOSYS : sys(mincore, start, size, pages));
}

void *libunwind_stand_in(const char *name)
{
    static const struct {
        char name[24];
        void *function;
    } stand_ins[] = {
        {"sigfillset", fill_signal_set},
        {"sigprocmask", change_mask},
        {"pthread_mutex_init", init_mutex},
        {"pthread_mutex_lock", lock_mutex},
        {"pthread_mutex_unlock", unlock_mutex},
        {"mmap", map_memory},
        {"malloc", allocate},
        {"calloc", allocate_zeroed},
        {"pipe2", open_pipe},
        {"mincore", test_pages},
        {"memcpy", memcpy},
        {"memmove", memmove},
        {"memset", memset},
        /* Safe as they are, but left unbound they would bring the loader into the handler. */
        {"__errno_location", __errno_location},
        {"getpagesize", getpagesize},
        {"sysconf", sysconf},
    };

    for (size_t i = 0; i < sizeof stand_ins / sizeof *stand_ins; i++) {
        if (name[0] == stand_ins[i].name[0] && strcmp(name, stand_ins[i].name) == 0)
            return stand_ins[i].function;
    }
    return NULL;
}
