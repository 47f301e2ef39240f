/* Walks a stack. Whatever the registers and the stack hold, it neither faults nor runs away.
 * But it takes the modules and the part of the stack that is in use to be readable, so in a live
 * program it runs under fault_guard. Signal-safe; the caller has all other signals blocked. */
#ifndef UNWIND_WALKER_H
#define UNWIND_WALKER_H

#include "signal/state/sample.h"

/* These return whether the walk reached the first frame of the thread, or of a coroutine, and
 * skipped none. `stack` is empty if unknown. */

bool unwind(const struct registers *registers, struct address_range stack, struct trace *trace);

/* Stops before the first frame of generated code, and leaves that frame's registers. */
bool unwind_native(struct registers *registers, struct address_range stack, struct trace *trace);

/* For another thread, which may wake meanwhile; the caller must then throw the trace away. Only SP
 * and PC need be known. `memory_file` is /proc/self/mem, or -1. The caller has pinned the modules.
 */
bool unwind_blocked(const struct registers *registers, struct address_range stack, int memory_file,
                    struct trace *trace);

/* As unwind, or unwind_blocked for another thread, and gives each frame's stack pointer too. That
 * of a gap is the one of the first frame that it stands for. */
bool unwind_placing(const struct registers *registers, const struct thread *thread, int memory_file,
                    struct trace *trace, uint64_t stack_pointers[TRACE_CAPACITY]);

/* After a fault has ended one of those: frees what it held, and keeps the frames that it had. */
void unwind_abandon(struct trace *trace);

#endif
