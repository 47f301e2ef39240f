/* How a library of wrappers (lib/heap, lib/locks) or the Java agent records an event with its
 * caller's stack. The frames of those libraries are left out.
 *
 * Any thread may call these at any time, in a signal handler too. None changes errno. No stack is
 * captured while sampling is off or paused, or for a call that sampling itself has made. */
#ifndef SAMPLE_EVENTS_H
#define SAMPLE_EVENTS_H

#include "format/records.h"
#include "signal/state/block_filter.h"
#include "signal/state/notes.h"

struct event;

/* As a record's flags: the stack ends at a runtime's innermost method, without the native frames by
 * which the runtime allocates or locks for it. */
enum { EVENT_OF_METHOD = 1 };

struct event_hooks {
    /* What this process records: 0 and false until its session has begun. */
    uint64_t (*heap_period)(void);
    bool (*records_locks)(void);

    /* On CLOCK_MONOTONIC. */
    uint64_t (*now)(void);

    /* Of the record, these take the kind, the amount, the period, one_in and the flags. */
    void (*record)(const struct event_record *record);

    /* Also replaces `*kept`, which starts as NULL, by this stack. Returns false if it has none. */
    bool (*record_and_keep)(const struct event_record *record, struct event **kept);
    void (*record_kept)(const struct event *kept, const struct event_record *record);

    /* A block is in use from `allocate` until `free` is given its address and its number. A runtime
     * whose objects move may make up odd addresses. */
    void (*allocate)(uintptr_t address, uint64_t size, uint64_t period);
    uint64_t (*block_at)(uintptr_t address); /* 0 if none was sampled; makes no system call */
    void (*free)(uintptr_t address, uint64_t block);

    void (*raise_note)(enum note note);
};

/* To the other libraries, its address is NULL unless libsampler.so is loaded. */
extern const struct event_hooks sampler_events __attribute__((weak, visibility("default")));

/* What libsampler-heap.so offers in return. */
struct heap_hooks {
    struct block_filter *filter;

    /* As a session begins: whether the program's calls of malloc come to the wrappers. */
    bool (*begin)(void);

    void (*after_fork)(void);
};

extern const struct heap_hooks sampler_heap_hooks __attribute__((weak, visibility("default")));

/* For the library itself, before sampling starts. */
void events_configure(uint64_t heap_period, bool records_locks);

#endif
