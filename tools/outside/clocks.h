/* The perf events that sample other processes. A thread passes its own on to the threads and
 * processes that it starts. They send no signal and stop nobody, and they end with this process. */
#ifndef OUTSIDE_CLOCKS_H
#define OUTSIDE_CLOCKS_H

#include "base/table.h"
#include "outside/rings.h"

struct perf_clock {
    uint64_t id;
    uint32_t tid; /* that it was opened on, or 0 for this process */
    int descriptor;
};

struct perf_clocks {
    struct perf_event_attr settings;
    ring_array rings;
    TABLE(struct perf_clock) opened;
};

/* These two give 0 or an error number. */

/* From here on, a child of this process is sampled once it has made an exec. */
int perf_clocks_open(struct perf_clocks *clocks, uint64_t interval_ns);
int perf_clocks_attach(struct perf_clocks *clocks, uint32_t tid);

/* The thread that an event's clock was opened on. */
uint32_t perf_clocks_source(const struct perf_clocks *clocks, const struct event *event);

/* Gives all the CPU time that they counted, in the kernel too. The rings can still be read. */
uint64_t perf_clocks_stop(struct perf_clocks *clocks);

void perf_clocks_close(struct perf_clocks *clocks);

#endif
