/* Walks a stack that may have the frames of a language's runtime (runtime.h). In a process that has
 * none, that costs two tests. Signal-safe, with signals blocked. */
#ifndef LANGUAGE_LANGUAGE_H
#define LANGUAGE_LANGUAGE_H

#include "signal/state/sample.h"

bool language_has_agent(void);

/* Whether the agent can walk. What was seen of a blocked thread before then lacks its frames. */
bool language_agent_is_ready(void);

/* For the thread itself. Returns the sample's flags. */
uint8_t language_walk(const struct thread *thread, const ucontext_t *context, struct trace *trace);

/* The same for another thread; see unwind_blocked. `futex` is what it waits for, or 0. If only the
 * thread itself can give the rest, this sets `unknown` to where on its stack that begins. */
uint8_t language_walk_blocked(const struct thread *thread, const struct registers *registers,
                              uintptr_t futex, int memory_file, struct trace *trace,
                              uintptr_t *unknown);

/* Lets the runtimes replace a thread's name, and returns whether one did. `memory_file` is -1 for
 * the calling thread. */
bool language_name_thread(const struct thread *thread, int memory_file,
                          char name[THREAD_NAME_BYTES]);

#endif
