/* The kernel's buffers, one for each processor, read as one stream in the order of time. */
#ifndef ATTACH_RINGS_H
#define ATTACH_RINGS_H

#include "attach/perf/event.h"
#include "base/memory.h"

struct kernel_ring {
    int processor, descriptor;
    struct perf_event_mmap_page *page;
    uint64_t due, written; /* how far this pass must read, and how far it may */
    struct event next;
    size_t next_size; /* 0 until it is decoded */
    void *joined;     /* for a record that wraps round */
};

typedef ARRAY(struct kernel_ring) ring_array;

/* Takes over the descriptor, even on failure. `size` is a power of two. Gives 0 or an error. */
int rings_add(ring_array *rings, int processor, int descriptor, size_t size);

/* Until one is half full, or `other` can be read, which may be -1. */
void rings_wait(const ring_array *rings, int other, int most_ms);

/* Passes on all that was there at the call, and nothing before what led to it. */
void rings_read(ring_array *rings, void (*take)(void *taker, const struct event *), void *taker);

void rings_free(ring_array *rings);

#endif
