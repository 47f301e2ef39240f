/* Keeps events from their capture until they are written, and a block of the heap until its free
 * is. A block carries the room for that free, so none is ever dropped, and all come out in order.
 * Signal-safe, with signals blocked. The drainer never waits here. */
#ifndef RECORD_EVENT_STORE_H
#define RECORD_EVENT_STORE_H

#include "signal/state/block_filter.h"
#include "signal/state/sample.h"

struct event_link {
    struct event_link *next;
    uint64_t freed_ns; /* 0 in an event's own link */
};

struct event {
    struct event_link link, link_of_free;
    struct event *_Atomic next_in_bucket;
    struct event *older, *newer; /* among the blocks that the drainer has written */
    _Atomic uintptr_t address;   /* of a block */
    struct event_record record;
    char thread_name[THREAD_NAME_BYTES];
    bool has_generated_code;
    uint32_t depth;
    uint64_t frames[];
};

/* Before the first block. Returns false if there is no memory. */
bool event_store_track_blocks(struct block_filter *filter);

/* These give NULL, and raise a note, if there is no memory. */
struct event *event_new(const struct sample *sample);
struct event *event_copy(const struct event *event);
void event_release(struct event *event);

/* These take the event over, and set its time. A block replaces any at its address. */
void event_store_add(struct event *event);
void event_store_add_block(struct event *event, uintptr_t address);

/* The number of the block at an address, or 0. Signals need not be blocked. */
uint64_t event_store_block_at(uintptr_t address);

/* Does nothing if that block is no longer there. */
void event_store_free_block(uintptr_t address, uint64_t block);
void event_store_free_all_blocks(void);

/* How many have not been taken yet. Signals need not be blocked. */
size_t event_store_backlog(void);

/* The rest is for the drainer. `event` has the stack and the thread, and is NULL for a free. */
typedef void event_visit(void *argument, const struct event_record *record,
                         const struct event *event);

/* Takes those that were no later than a time. */
void event_store_take(uint64_t until_ns, event_visit *visit, void *argument);

/* Shows each block that has been taken, while its free has not, as held at a time. It may be called
 * from a visit of the last function, and then leaves that event out. */
void event_store_list_held(uint64_t time_ns, event_visit *visit, void *argument);

#endif
