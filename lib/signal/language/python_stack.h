/* Puts a thread's Python frames among its native ones, in their true order.
 *
 * Each call of the interpreter's loop runs a group of Python frames, which go just inside that
 * call's native frame. Since 3.11, the loop keeps a record of its group on the C stack, whose
 * address tells the native frame. Before, a group is one frame, and the calls are counted.
 * Signal-safe. */
#ifndef LANGUAGE_PYTHON_STACK_H
#define LANGUAGE_PYTHON_STACK_H

#include "signal/language/python_objects.h"
#include "signal/state/sample.h"

/* `trace` has the native frames, and `stack_pointers` has that of each. `thread_state` may be 0;
 * the thread's states in other interpreters are found here. Returns false, and leaves only native
 * frames, if the interpreter was caught in the middle of changing its frames. */
bool python_merge(struct reader *reader, uintptr_t thread_state, const uintptr_t *stack_pointers,
                  bool is_complete, struct trace *trace);

/* After a merge. Such a stack is complete, however the native walk ended. */
static inline bool python_is_in_greenlet(const struct trace *trace)
{
    return trace->depth > 0 &&
           trace->frames[trace->depth - 1] == frame_at(MODULE_GAP, MARK_COROUTINE);
}

#endif
