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

/* `trace` has the native frames, and `stack_pointers` has that of each. Returns false, and leaves
 * the trace as it was, if the interpreter was caught in the middle of changing its frames. */
bool python_merge(struct reader *reader, uintptr_t thread_state, const uintptr_t *stack_pointers,
                  bool is_complete, struct trace *trace);

/* The address of the thread's innermost frame, or 0. */
uintptr_t python_innermost_frame(struct reader *reader, uintptr_t thread_state);

#endif
