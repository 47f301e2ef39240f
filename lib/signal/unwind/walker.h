/* Walks a stack. Whatever the registers and the stack hold, it neither faults nor runs away.
 * Signal-safe; the caller has its signals blocked. */
#ifndef UNWIND_WALKER_H
#define UNWIND_WALKER_H

#include "signal/state/sample.h"
#include "signal/unwind/target.h"

/* What a runtime needs to put its own frames among these. Either may be NULL. */
struct unwind_extras {
    /* Gets each frame's, up to TRACE_CAPACITY. A gap has that of the first frame it stands for. */
    uint64_t *stack_pointers;
    /* Stops the walk before the first frame of generated code, and gets that frame's registers. */
    struct registers *at_generated_code;
};

/* Returns whether the stack is complete: the walk reached the first frame of the thread, or of a
 * coroutine, and skipped none. Of another thread only SP and PC need be known. `extras` may be
 * NULL. */
bool unwind(struct target *target, const struct registers *registers, struct trace *trace,
            const struct unwind_extras *extras);

/* After a fault has ended a walk: frees what it held, and keeps the frames that it had. */
void unwind_abandon(struct trace *trace);

#endif
