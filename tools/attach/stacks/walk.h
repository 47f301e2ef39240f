/* Walks another process's stack, or a copy of it, with the library's own walker. */
#ifndef ATTACH_WALK_H
#define ATTACH_WALK_H

#include "attach/perf/event.h"
#include "attach/stacks/space.h"
#include "signal/state/sample.h"

struct walked_stack {
    uint64_t *frames; /* innermost first; they last until the next walk */
    size_t depth;
    uint8_t flags;                  /* enum sample_flag */
    struct trace *trace;            /* that holds the frames */
    const uint64_t *stack_pointers; /* of each frame, from walk_live; or NULL */
};

/* Complains if it fails. */
bool walk_prepare(void);

struct walked_stack walk_stack(struct address_space *space, const struct thread_state *state);

/* For a thread that stands still, through live_memory.h. The last is NULL, or as in walker.h. */
struct walked_stack walk_live(struct address_space *space, const struct registers *registers,
                              struct registers *at_generated_code);

/* What the walker needs to read code through live_memory.h. */
struct target *walk_live_code(void);

/* Of a region that has a binary. */
struct module walk_module_of(const struct code_region *region);

#endif
