/* What the kernel tells of the processes that are watched. */
#ifndef ATTACH_EVENT_H
#define ATTACH_EVENT_H

#include <linux/perf_event.h>

#include "arch/arch.h"
#include "format/records.h"

/* What event_decode expects each record to have. */
#define EVENT_SAMPLE_TYPE                                                                          \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN |                 \
     PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

enum event_kind {
    EVENT_OTHER,
    EVENT_SAMPLE,
    EVENT_MAPPING,
    EVENT_NAME,
    EVENT_EXEC,
    EVENT_FORK, /* of a thread, which may be a process's first */
    EVENT_EXIT,
    EVENT_LOSS,
    EVENT_THROTTLE,
};

/* At one instant, however it was taken. */
struct thread_state {
    struct registers registers; /* none is known of a 32-bit thread */
    struct bytes stack;         /* from the stack pointer up */
    struct bytes kernel_chain;  /* addresses from the innermost, among PERF_CONTEXT_ marks */
    uint8_t flags;              /* enum sample_flag */
};

/* Of executable memory. */
struct mapped_file {
    uint64_t start, size, offset, inode;
    const char *path; /* as the process sees it; a file's begins with one slash */
};

/* What it points to lasts as long as the record. */
struct event {
    enum event_kind kind;
    uint32_t pid, tid;
    uint64_t time_ns; /* since the epoch */
    uint64_t clock;   /* the kernel's id of the clock that this comes from, or was inherited from */
    union {
        struct thread_state sample;
        struct mapped_file mapping;
        const char *name;
        struct {
            uint32_t pid, tid;
        } parent;
        uint64_t lost;
    };
};

struct event event_decode(const struct perf_event_header *record);

#endif
