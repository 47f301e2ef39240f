/* Walks a stack that may have the frames of a language's runtime. With none attached, that costs a
 * test of one pointer. Signal-safe, with signals blocked; for the thread itself. */
#ifndef LANGUAGE_LANGUAGE_H
#define LANGUAGE_LANGUAGE_H

#include "signal/state/sample.h"

/* Returns the sample's flags. */
uint8_t language_walk(const struct thread *thread, const ucontext_t *context, struct trace *trace);

/* Lets the runtime replace the kernel's name for the thread. */
void language_name_thread(char *name, size_t capacity);

/* For the handler of any signal. Does not return if it is a fault in the runtime's walk. */
void language_catch_fault(int number, const siginfo_t *info);

#endif
