/* Walks a copy of another process's stack, with the library's own walker. */
#ifndef OUTSIDE_WALK_H
#define OUTSIDE_WALK_H

#include "format/records.h"
#include "outside/event.h"
#include "outside/space.h"

struct walked_stack {
    uint64_t *frames; /* innermost first; they last until the next walk */
    size_t depth;
    uint8_t flags; /* enum sample_flag */
};

/* Complains if it fails. */
bool walk_prepare(void);

struct walked_stack walk_stack(struct address_space *space, const struct thread_state *state);

#endif
