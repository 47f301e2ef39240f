/* Why the kernel would not let a process be watched, and the ways out. */
#ifndef ATTACH_REFUSAL_H
#define ATTACH_REFUSAL_H

#include <stdint.h>

struct refusal {
    char text[640];
};

/* For an error from perf_clocks_open. */
struct refusal refusal_of_perf_events(int error);

/* For one from pause_try or pause_request, or from looking into a process of our own. */
struct refusal refusal_of_ptrace(int error);

/* NULL, or why no process can be looked at from here. */
const char *refusal_of_proc(void);

/* For one from attaching to this process. */
struct refusal refusal_of_process(uint32_t pid, int error);

#endif
