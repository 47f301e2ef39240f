#include "lifecycle/next.h"

#include <dlfcn.h>
#include <stddef.h>

#include "signal/base/sys.h"

/* These have an older version too, which is the one that glibc 2.35's dlsym finds. */
static const char *version_of(enum next_function function)
{
    if (function == NEXT_posix_spawn || function == NEXT_posix_spawnp)
        return "GLIBC_2.15";
    if (function == NEXT_quick_exit)
        return "GLIBC_2.24";
    return function == NEXT_pthread_kill ? "GLIBC_2.34" : NULL;
}

void *next_find(enum next_function function)
{
#define AS_TEXT(name) #name,
    static const char names[][16] = {NEXT_FUNCTIONS(AS_TEXT)};
    static void *_Atomic found[NEXT_COUNT];

    if (!found[function] && version_of(function))
        found[function] = dlvsym(RTLD_NEXT, names[function], version_of(function));
    if (!found[function])
        found[function] = dlsym(RTLD_NEXT, names[function]);
    if (!found[function]) /* libc comes before us, so the first one is its own */
        found[function] = dlsym(RTLD_DEFAULT, names[function]);
    return found[function];
}

void next_find_all(void)
{
    void *libc_clock = dlvsym(RTLD_DEFAULT, "clock_gettime", "GLIBC_2.17");

    if (libc_clock) /* only libc's has a version */
        sys_read_clock = libc_clock;
    for (enum next_function function = 0; function < NEXT_COUNT; function++)
        next_find(function);
}
