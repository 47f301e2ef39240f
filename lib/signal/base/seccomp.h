/* A seccomp filter may kill on perf_event_open, and there is no way to ask what it would do. So
 * `sampler record` tries the filters that it is under, and tells the library how many those are.
 * Filters are only ever added: a thread with that many has no other. Signal-safe, with signals
 * blocked. */
#ifndef BASE_SECCOMP_H
#define BASE_SECCOMP_H

#include <stdbool.h>
#include <stdint.h>

/* As a session begins. */
void seccomp_trust(uint64_t filters);

/* The program is adding one, which may not even let us count. */
void seccomp_distrust(void);

/* Whether the calling thread has no filter, or only trusted ones. */
bool seccomp_is_harmless(void);

#endif
