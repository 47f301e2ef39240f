/* Finds out whether the seccomp filters that we are under let the library use perf events. They may
 * kill whoever tries, so a child does. */
#ifndef LAUNCH_SECCOMP_H
#define LAUNCH_SECCOMP_H

/* If they do, says so in SAMPLER_SAFE_FILTERS: see signal/base/seccomp.h. */
void seccomp_vouch(void);

#endif
