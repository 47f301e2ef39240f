/* Walks a stack. Whatever the registers and the stack hold, it neither faults nor runs away.
 * Signal-safe; the caller has all signals blocked. */
#ifndef SIGNAL_UNWIND_H
#define SIGNAL_UNWIND_H

#include "format/records.h"
#include "signal/memory.h"

/* A stack that is too deep keeps its outermost frames too, after a MODULE_GAP frame. */
enum { TRACE_OUTER_FRAMES = 256, TRACE_CAPACITY = STACK_MAX_FRAMES + TRACE_OUTER_FRAMES };

struct trace {
    uint32_t depth;
    uint32_t walked; /* with the frames left out */
    bool has_generated_code;
    uint64_t frames[TRACE_CAPACITY]; /* innermost first */
};

/* These return whether the walk reached the thread's first frame. `stack` is empty if unknown. */

bool unwind(const struct registers *registers, struct address_range stack, struct trace *trace);

/* Stops before the first frame of generated code, and leaves that frame's registers. */
bool unwind_native(struct registers *registers, struct address_range stack, struct trace *trace);

/* For another thread, which may wake meanwhile; the caller must then throw the trace away. Only SP
 * and PC need be known. `memory_file` is /proc/self/mem, or -1. The caller has pinned the modules.
 */
bool unwind_blocked(const struct registers *registers, struct address_range stack, int memory_file,
                    struct trace *trace);

#endif
