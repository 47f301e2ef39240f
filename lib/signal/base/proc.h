/* Reads the kernel's small files about a process or a thread. Signal-safe. A descriptor is taken
 * for a moment, so the caller has a table of its own: see descriptor.h. */
#ifndef BASE_PROC_H
#define BASE_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Fills in /proc/FOLDER ID/NAME as a terminated text, without a last newline. */
bool proc_read(const char *folder, pid_t id, const char *name, char *contents, size_t capacity);

/* How a thread has fared with the scheduler, as of when it last got a processor. */
struct schedule {
    uint64_t ready_ns; /* spent on a run queue */
    uint64_t turns;    /* 0 if the kernel does not say */
};

struct schedule proc_schedule(pid_t tid);

/* The number after a label in the calling thread's status, or 0. This one sees to the table itself,
 * and needs signals blocked. */
uint64_t proc_status_number(const char *label);

#endif
