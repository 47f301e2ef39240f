/* What the interpreter knows of a thread. Signal-safe. */
#ifndef LANGUAGE_PYTHON_THREADS_H
#define LANGUAGE_PYTHON_THREADS_H

#include "signal/language/python_objects.h"
#include "signal/state/thread.h"

/* Its PyThreadState, or 0. For any but the calling thread, the reader must read through a file:
 * the list of threads changes under us. */
uintptr_t python_thread_state(struct reader *reader, const struct thread *thread);

/* The address of the thread's innermost frame, or 0. */
uintptr_t python_innermost_frame(struct reader *reader, uintptr_t thread_state);

/* Goes through the thread states of all interpreters. Start with {0}; gives 0 at the end. */
struct python_states {
    uintptr_t interpreter, state;
    unsigned steps;
};

uintptr_t python_next_state(struct reader *reader, struct python_states *states);
bool python_has_subinterpreters(struct reader *reader);

/* Adds the name of the threading.Thread that it runs, if it runs one. */
void python_thread_name(struct reader *reader, uintptr_t thread_state, struct sink *name);

#endif
