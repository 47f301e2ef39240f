/* The functions that our wrappers stand in front of: libc's, or the next interposer's. */
#ifndef LIFECYCLE_NEXT_H
#define LIFECYCLE_NEXT_H

#include "signal/base/sys.h"

/* NEXT(close)(fd) calls it. Signal-safe after next_find_all; works before that too. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        NEXT_ENTRY(name, #name, NULL, false);                                                      \
        NEXT_OF(name);                                                                             \
    })

/* A wrapper with a version is named versioned_SOMETHING, is declared by one of the next two at file
 * scope, and calls NEXT_OF(its own name).
 *
 * Where libc's versions of a call differ, each needs a wrapper. `at` is "@@" for the newest, and
 * "@" for another. */
#define WRAPS_VERSION(wrapper, name, at, version)                                                  \
    __asm__(".symver " #wrapper ", " #name at version);                                            \
    NEXT_ENTRY(wrapper, #name, version, false)

/* For a call that came after glibc 2.28. A program that found ours would think that libc has it. So
 * the version is a hidden one, which only a program that needs that glibc asks for, until
 * next_find_all sees that libc is that new. */
#define WRAPS_LATE(wrapper, name, version)                                                         \
    __asm__(".symver " #wrapper ", " #name "@" version);                                           \
    NEXT_ENTRY(wrapper, #name, version, true)

/* The same for a call whose older versions differ. Those are left to libc: before glibc 2.34 they
 * are in a library that need not be loaded yet. */
#define WRAPS_LATE_VERSION(wrapper, name, version)                                                 \
    __asm__(".symver " #wrapper ", " #name "@" version);                                           \
    static struct next wrapper##_next IN_TABLE("next") = {NULL, #name, version, true, true}

#define NEXT_OF(wrapper)                                                                           \
    ((__typeof__(wrapper) *)(wrapper##_next.found ? wrapper##_next.found                           \
                                                  : next_find(&wrapper##_next)))

/* The linker gathers these, so there is no list to keep. */
struct next {
    _Alignas(32) void *_Atomic found;
    const char *name;
    const char *version;
    bool is_late;
    bool has_other_versions;
};

#define NEXT_ENTRY(wrapper, name, version, is_late)                                                \
    static struct next wrapper##_next IN_TABLE("next") = {NULL, name, version, is_late, !(is_late)}

void *next_find(struct next *next);
void next_find_all(void);

#endif
