/* Walks a stack. Whatever the registers and the stack hold, it neither faults nor runs away.
 * Signal-safe; the caller has all signals blocked. */
#ifndef SIGNAL_UNWIND_H
#define SIGNAL_UNWIND_H

#include "format/records.h"
#include "signal/memory.h"

/* A stack that is too deep keeps its outermost frames too, after a MODULE_GAP frame. */
enum { TRACE_OUTER_FRAMES = 256 };

struct trace {
    uint32_t depth;
    uint32_t walked;                                        /* with the frames left out */
    uint64_t frames[STACK_MAX_FRAMES + TRACE_OUTER_FRAMES]; /* innermost first */
};

/* Returns whether the walk reached the thread's first frame. `stack` may be empty if unknown. */
bool unwind(const struct registers *registers, struct address_range stack, struct trace *trace);

#endif
