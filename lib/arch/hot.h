/* A handler that last ran a millisecond ago spends most of its time waiting for memory, and each
 * page that it touches is a miss in the TLB. These keep what it needs together on few pages. */
#ifndef ARCH_HOT_H
#define ARCH_HOT_H

#include "arch/attributes.h"

#define HOT __attribute__((section("hot_code")))          /* runs for nearly every sample */
#define HOT_ON_MISS __attribute__((section("miss_code"))) /* runs for each address that is new */
#define HOT_DATA __attribute__((section("hot_data")))

/* For a large variable that starts as zeroes. Left among the small ones, it would spread those over
 * more pages, each a fault at start-up. Compilers take no room in the file for this section. */
#define BULKY __attribute__((section(".sbss")))

/* Starts to fetch these bytes into the cache that code and data share. It never faults. */
static inline __attribute__((always_inline)) void prefetch_range(const void *start, const void *end)
{
    enum { CACHE_LINE_BYTES = 64, TO_SHARED_CACHE = 2 };

    for (const char *line = start; line < (const char *)end; line += CACHE_LINE_BYTES)
        __builtin_prefetch(line, 0, TO_SHARED_CACHE);
}

#define PREFETCH_SECTION(name)                                                                     \
    do {                                                                                           \
        extern const char __start_##name[] NOT_EXPORTED;                                           \
        extern const char __stop_##name[] NOT_EXPORTED;                                            \
        prefetch_range(__start_##name, __stop_##name);                                             \
    } while (0)

#endif
