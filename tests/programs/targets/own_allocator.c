/* Has an allocator that, like jemalloc's, is locked from before a fork until its own hook has run
 * after it. Nobody may call it meanwhile. Given the library's path, it loads that by dlopen. */
#include "target.h"

#include <dlfcn.h>
#include <pty.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

enum { WOULD_DEADLOCK = 9 };

static _Thread_local int holds_lock;

static void enter_allocator(void)
{
    if (holds_lock)
        _exit(WOULD_DEADLOCK);
}

void *malloc(size_t size)
{
    enter_allocator();
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    enter_allocator();
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    enter_allocator();
    return __libc_realloc(memory, size);
}

void free(void *memory)
{
    if (memory)
        enter_allocator();
    __libc_free(memory);
}

static void lock(void)
{
    holds_lock = 1;
}

static void unlock(void)
{
    holds_lock = 0;
}

#define DEFINE_WAIT(name)                                                                          \
    FRAME void name(void)                                                                          \
    {                                                                                              \
        usleep(300000);                                                                            \
        __asm__ volatile("");                                                                      \
    }

DEFINE_WAIT(wait_after_fork)
DEFINE_WAIT(wait_after_forkpty)
DEFINE_WAIT(wait_after_daemon)

BURN void burn_in_parent(void)
{
    spin(0.3);
}

int main(int count, char **arguments)
{
    int alive[2], terminal;
    char byte;

    CHECK(pthread_atfork(lock, unlock, unlock) == 0 && pipe(alive) == 0);
    if (count > 1) {
        int (*start)(const char *) = dlsym(dlopen(arguments[1], RTLD_NOW), "sampler_start");
        CHECK(start && start(NULL) == 0);
    }
    const pid_t child = checked_fork();
    if (child == 0) {
        wait_after_fork();
        exit(0);
    }
    if (checked_fork() == 0) {
        CHECK(daemon(1, 1) == 0);
        wait_after_daemon();
        CHECK(write(alive[1], "", 1) == 1);
        exit(0);
    }
    close(alive[1]);
    const pid_t on_terminal = forkpty(&terminal, NULL, NULL, NULL);
    if (on_terminal == 0) {
        wait_after_forkpty();
        exit(0);
    }
    CHECK(on_terminal > 0);
    burn_in_parent();
    CHECK(exited_with(wait_status(child), 0) && exited_with(wait_status(on_terminal), 0));
    CHECK(read(alive[0], &byte, 1) == 1);
    CHECK(read(alive[0], &byte, 1) == 0); /* the daemon has gone */
    return ok();
}
