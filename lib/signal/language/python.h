/* CPython 3.9 to 3.14, for language.c. The interpreter is not asked to help: its frames are read
 * where they lie. Call these once python_interpreter is set. Signal-safe, with signals blocked.
 *
 * `memory_file` is -1 for the calling thread, and /proc/self/mem for any other. */
#ifndef LANGUAGE_PYTHON_H
#define LANGUAGE_PYTHON_H

#include "signal/state/sample.h"

/* Walks both kinds of frame, and returns the sample's flags. */
uint8_t python_walk(const struct thread *thread, const struct registers *registers, int memory_file,
                    struct trace *trace);

/* Replaces the name, if the thread has or has had one in Python, and returns whether it did. */
bool python_name_thread(const struct thread *thread, int memory_file, char *name, size_t capacity);

/* Whether a wait for that futex is one for the GIL. */
bool python_is_gil(uintptr_t futex);

#endif
