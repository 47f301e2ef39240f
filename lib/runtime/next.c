#include "runtime/next.h"

#include <dlfcn.h>
#include <stddef.h>

void *next_find(enum next_function function)
{
#define AS_TEXT(name) #name,
    static const char names[][16] = {NEXT_FUNCTIONS(AS_TEXT)};
    static void *_Atomic found[NEXT_COUNT];

    if (!found[function])
        found[function] = dlsym(RTLD_NEXT, names[function]);
    if (!found[function]) /* libc comes before us, so the first one is its own */
        found[function] = dlsym(RTLD_DEFAULT, names[function]);
    return found[function];
}

void next_find_all(void)
{
    for (enum next_function function = 0; function < NEXT_COUNT; function++)
        next_find(function);
}
