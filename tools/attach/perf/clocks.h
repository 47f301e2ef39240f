/* The perf events that sample other processes. A thread passes its own on to the threads and
 * processes that it starts. They send no signal and stop nobody, and they end with this process. */
#ifndef ATTACH_CLOCKS_H
#define ATTACH_CLOCKS_H

#include "attach/perf/rings.h"
#include "base/table.h"

struct perf_clock {
    uint64_t id;
    uint32_t tid; /* that it was opened on */
    int descriptor;
};

struct perf_clocks {
    struct perf_event_attr settings;
    ring_array rings;
    TABLE(struct perf_clock) opened;
};

enum clock_start { START_NOW, START_AT_EXEC };

/* These two give 0 or an error number. */
int perf_clocks_open(struct perf_clocks *clocks, uint64_t interval_ns);
int perf_clocks_attach(struct perf_clocks *clocks, uint32_t tid, enum clock_start start);

/* The thread that an event's clock was opened on. */
uint32_t perf_clocks_source(const struct perf_clocks *clocks, const struct event *event);

struct perf_counts {
    uint64_t cpu_ns; /* in the kernel too */
    uint64_t lost;   /* records that found a ring full; 0 before Linux 6.0 */
};

struct perf_counts perf_clocks_count(const struct perf_clocks *clocks);

/* The rings can still be read. */
void perf_clocks_stop(struct perf_clocks *clocks);

void perf_clocks_close(struct perf_clocks *clocks);

#endif
