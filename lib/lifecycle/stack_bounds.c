#include "lifecycle/stack_bounds.h"

#include <sys/resource.h>

#include "signal/base/sys.h"

/* The least that the kernel keeps free for the main stack. */
enum { MAIN_STACK_GAP = 128 << 20 };

extern void *__libc_stack_end;

struct address_range stack_bounds_of(pthread_t thread)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    if (pthread_getattr_np(thread, &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct address_range){(uintptr_t)low, (uintptr_t)low + size};
}

struct address_range stack_bounds_of_caller(void)
{
    struct rlimit limit = {0};

    if (sys(gettid) != sys(getpid))
        return stack_bounds_of(pthread_self());
    /* For the first thread, glibc would read /proc/self/maps. */
    const uintptr_t top = (uintptr_t)__libc_stack_end + WORD_BYTES;
    getrlimit(RLIMIT_STACK, &limit);
    const size_t size = limit.rlim_cur < MAIN_STACK_GAP ? limit.rlim_cur : MAIN_STACK_GAP;
    return (struct address_range){top - size, top};
}
