/* All that differs between glibc 2.28 and today's. What libc has is found as the library loads, so
 * one built for the oldest serves them all. Signal-safe, unless a function says otherwise. */
#ifndef BASE_LIBC_H
#define BASE_LIBC_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* A program or library that the loader has mapped. */
struct loaded_object {
    uintptr_t start, end; /* of a program with gaps, perhaps only one segment */
    const struct link_map *map;
    const uint8_t *unwind_index; /* .eh_frame_hdr, or NULL */
};

/* Whether another thread may be in dlclose during a call. */
enum unloading { NONE_UNLOADING, OTHERS_UNLOADING };

/* Takes no lock. The answer holds for as long as the object stays loaded. Before glibc 2.35, it
 * misses what dlmopen loaded, and while others are unloading, what dlopen loaded. */
bool libc_find_object(uintptr_t address, enum unloading unloading, struct loaded_object *object);

/* May say no of a process that only once had more threads. */
bool libc_is_single_threaded(void);

/* strerror, in English. */
const char *libc_describe_error(int error);

#endif
