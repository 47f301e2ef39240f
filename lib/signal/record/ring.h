/* Carries messages from any number of signal handlers to one drainer. Nothing here waits, and all
 * of it is signal-safe. */
#ifndef RECORD_RING_H
#define RECORD_RING_H

#include <stdatomic.h>

#include "format/cursor.h"

struct ring {
    void *_Atomic memory; /* zeroed, and aligned to 8 bytes */
    size_t capacity;      /* a power of two */
    _Atomic uint64_t head;
    _Atomic uint64_t tail;
};

/* Returns false when the ring is full. */
bool ring_push(struct ring *ring, struct bytes message);

size_t ring_used(struct ring *ring);

/* For the drainer. The oldest message, aligned to 8 bytes, or NULL if there is none or its writer
 * has not finished. It stays valid until ring_pop. */
const void *ring_peek(struct ring *ring);
void ring_pop(struct ring *ring);

/* For the drainer. Moves an empty ring back to its start, so that the memory beyond what one drain
 * needs is never touched. */
void ring_rewind(struct ring *ring);

#endif
