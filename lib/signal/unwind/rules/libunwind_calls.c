#include "signal/unwind/rules/libunwind_calls.h"

#include "signal/base/footprint.h"
#include "signal/base/sys.h"

static void *way_out[5];

static _Noreturn void give_up(void)
{
    __builtin_longjmp(way_out, 1);
}

bool libunwind_run(void (*job)(void *), void *argument)
{
    if (__builtin_setjmp(way_out))
        return false;
    job(argument);
    return true;
}

static int succeed(void)
{
    return 0;
}

static int refuse(void)
{
    errno = ENOSYS;
    return -1;
}

static long page_size(void)
{
    return (long)arch_page_bytes();
}

/* libunwind allocates once, for its address space, and never frees. */
static void *allocate(size_t size)
{
    return footprint_take(size, FOOTPRINT_BASE);
}

static void *allocate_zeroed(size_t count, size_t size)
{
    return allocate(count * size);
}

static void *map_memory(void *start, size_t size)
{
    void *memory = start ? NULL : allocate(size);

    return memory ? memory : MAP_FAILED;
}

/* From 1.8, that is how libunwind maps memory. */
static void *call_kernel(long number, void *start, size_t size)
{
    return number == SYS_mmap ? map_memory(start, size) : MAP_FAILED;
}

void *libunwind_import(const char *name)
{
    static const struct {
        char name[24];
        void *function;
    } imports[] = {
        {"__errno_location", __errno_location},
        {"memcpy", memcpy},
        {"memmove", memmove},
        {"memset", memset},
        {"__memcpy_chk", memcpy},
        {"__memmove_chk", memmove},
        {"__memset_chk", memset},
        {"malloc", allocate},
        {"calloc", allocate_zeroed},
        {"mmap", map_memory},
        {"syscall", call_kernel},
        {"getpagesize", page_size},
        {"sysconf", page_size},
        {"pthread_mutex_init", succeed},
        {"pthread_mutex_lock", succeed},
        {"pthread_mutex_unlock", succeed},
        {"pthread_sigmask", succeed},
        {"sigprocmask", succeed},
        {"sigfillset", succeed},
        /* As it starts, it looks for ways to test memory, which we never ask it to do. */
        {"pipe", refuse},
        {"pipe2", refuse},
        {"close", refuse},
        {"fcntl", refuse},
        {"mincore", refuse},
    };

    for (size_t i = 0; i < sizeof imports / sizeof *imports; i++) {
        if (name[0] == imports[i].name[0] && strcmp(name, imports[i].name) == 0)
            return imports[i].function;
    }
    return give_up;
}
