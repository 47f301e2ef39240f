/* Takes samples from the ring to the file. There is no thread for this, since one would slow the
 * program's stdio and malloc and break unshare(): whichever handler finds it due does the work.
 * Signal-safe, with signals blocked. */
#ifndef RECORD_DRAIN_H
#define RECORD_DRAIN_H

#include "signal/state/sample.h"

/* Maps the first buffers, once. */
bool drain_allocate(void);

/* Starts a new process image, with nothing queued. The text in `process` must last. */
void drain_begin_image(const struct process_record *process);

void drain_queue(const struct sample *sample);

/* Never waits. `now` is on CLOCK_MONOTONIC. */
void drain_if_due(uint64_t now);

/* For a thread that has added to event_store.h. It waits only if far too many are unwritten. */
void drain_after_event(bool changes_heap);

/* Writes what is queued although it is not due. Never waits. */
void drain_unless_busy(void);

/* The weight of this image's samples, and the number of its allocations and frees. Signals need not
 * be blocked. */
struct drain_progress {
    uint64_t queued_ns, written_ns;
    uint64_t heap_changes, written_heap_changes;
};

struct drain_progress drain_progress(void);

/* Waits its turn, and writes all that is queued. `end` may be NULL. Returns 0 or an error number.
 */
int drain_flush(const struct end_record *end);

/* Closes the file. Nothing more is written until the next image begins. */
void drain_close(void);

/* Says whether the CPU time used from now on is meant to be covered by samples. */
void drain_count_cpu(bool counted);

/* For the observer, whose descriptors the program must not see. */
void drain_use_own_descriptors(void);

/* Opens the file again if the program has closed it, while that is still allowed. */
void drain_secure_output(void);

#endif
