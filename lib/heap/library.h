/* Tells allocators apart by the library that a function is in. */
#ifndef HEAP_LIBRARY_H
#define HEAP_LIBRARY_H

#include <dlfcn.h>
#include <stdbool.h>

static inline bool library_has_both(const void *a, const void *b)
{
    Dl_info first, second;

    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

#endif
