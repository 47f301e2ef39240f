/* Has its own versions of libc's functions, as a sanitizer or a tracer does, and exports them. They
 * are not safe in a signal handler, and none is called while the program only computes. */
#include "target.h"
#include <dlfcn.h>

static const char *volatile last_called;

/* Each has a C name of its own, to keep clear of the headers and the compiler's built-ins. */
#define OWN(name)                                                                                  \
    long own_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);                \
    long own_##name(long a, long b, long c, long d, long e, long f)                                \
    {                                                                                              \
        last_called = #name;                                                                       \
        return ((__typeof__(own_##name) *)dlsym(RTLD_NEXT, #name))(a, b, c, d, e, f);              \
    }

// clang-format off
OWN(pthread_mutex_init) OWN(pthread_mutex_lock) OWN(pthread_mutex_unlock) OWN(pthread_once)
OWN(sigfillset) OWN(sigprocmask) OWN(pthread_sigmask) OWN(clock_gettime) OWN(getpid)
OWN(mmap) OWN(munmap) OWN(msync) OWN(mincore) OWN(pipe2) OWN(open) OWN(read) OWN(close)
OWN(memcpy) OWN(memmove) OWN(memset) OWN(memcmp) OWN(memchr) OWN(strlen) OWN(strcmp)
OWN(dl_iterate_phdr)

BURN void burn_without_libc(void)
// clang-format on
{
    struct rusage usage;

    do {
        for (int i = 0; i < 100; i++)
            spin_once();
        CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    } while (usage.ru_utime.tv_sec == 0 && usage.ru_utime.tv_usec < 300000);
}

int main(void)
{
    /* The wall clock's thread is no handler, and may use libc. */
    const char *clock = getenv("SAMPLER_CLOCK");

    last_called = NULL;
    burn_without_libc();
    if (last_called && !(clock && strcmp(clock, "wall") == 0))
        return dprintf(STDOUT_FILENO, "FAILED: our %s was called\n", last_called);
    return ok();
}
