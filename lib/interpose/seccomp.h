/* prctl and seccomp, by which a program confines itself: see lifecycle/confinement.h. */
#ifndef INTERPOSE_SECCOMP_H
#define INTERPOSE_SECCOMP_H

#include <stdbool.h>

/* For syscall(): whether it is such a call, and a way to make it. */
bool seccomp_call_confines(long number, long first);
long seccomp_make_call(long number, long a, long b, long c, long d, long e, long f);

#endif
