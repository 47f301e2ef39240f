/* A new program inherits SIG_IGN, but not from a signal that we catch although the program ignores
 * it: SIGPROF, or the toggle's. So the kernel ignores those in earnest while one starts.
 * Signal-safe, also in a vfork child. */
#ifndef LIFECYCLE_IGNORING_H
#define LIFECYCLE_IGNORING_H

#include <stdint.h>

/* Which signals those are. */
uint64_t ignoring_hidden_signals(void);

/* Returns them too, for ignoring_end. Until then no thread is sampled, if SIGPROF is one. */
uint64_t ignoring_begin(void);
void ignoring_end(uint64_t signals);

#endif
