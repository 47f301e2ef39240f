/* Walks a copy of another process's stack, with the library's own walker. */
#ifndef ATTACH_WALK_H
#define ATTACH_WALK_H

#include "attach/event.h"
#include "attach/space.h"
#include "format/records.h"

struct walked_stack {
    uint64_t *frames; /* innermost first; they last until the next walk */
    size_t depth;
    uint8_t flags; /* enum sample_flag */
};

/* Complains if it fails. */
bool walk_prepare(void);

struct walked_stack walk_stack(struct address_space *space, const struct thread_state *state);

#endif
