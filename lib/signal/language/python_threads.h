/* What the interpreter knows of a thread. Signal-safe. */
#ifndef LANGUAGE_PYTHON_THREADS_H
#define LANGUAGE_PYTHON_THREADS_H

#include "signal/language/python_objects.h"
#include "signal/state/thread.h"

/* Its PyThreadState, or 0. For any but the calling thread, the reader must read through a file:
 * the list of threads changes under us. */
uintptr_t python_thread_state(struct reader *reader, const struct thread *thread);

/* Adds the name of the threading.Thread that it runs, if it runs one. */
void python_thread_name(struct reader *reader, uintptr_t thread_state, struct sink *name);

#endif
