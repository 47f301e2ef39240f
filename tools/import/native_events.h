/* Turns a process's allocations, frees and waits for locks into samples and blocks, for
 * native_chunk.c. */
#ifndef IMPORT_NATIVE_EVENTS_H
#define IMPORT_NATIVE_EVENTS_H

#include "import/native_process.h"

/* How far one file has told of a process's heap. All zeros is a new one. */
struct replay {
    uint32_t stretch; /* see model/heap.h; or 0 */
    uint64_t start_ns, last_change_ns;
};

/* Whether an event of this kind is of use to the query. */
bool event_is_wanted(const struct profile *profile, uint64_t kind);

/* `event` has the record's stack, thread and labels. */
void replay_event(struct replay *replay, const struct native_process *chunk,
                  const struct event_record *record, struct event event);

/* Call it for each chunk, once its span is known. */
void replay_cover(struct replay *replay, const struct native_process *chunk);

/* For when records are lost here, which may have freed any block. */
void replay_lose(struct replay *replay, struct profile *profile);

#endif
