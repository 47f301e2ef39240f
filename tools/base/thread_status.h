/* What a thread was doing when it was dumped, apart from its stack. */
#ifndef BASE_THREAD_STATUS_H
#define BASE_THREAD_STATUS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

enum thread_activity { THREAD_RUNNING, THREAD_WAITING, THREAD_UNINTERRUPTIBLE, THREAD_STOPPED };

struct thread_status {
    uint32_t tid;
    enum thread_activity activity;
    char call[24];  /* the system call that it waits in, or "" */
    uint64_t mutex; /* the address of the pthread mutex that it waits for, or 0 */
    uint32_t owner; /* of that; 0 if it is no thread of the process, as when it has ended */
    bool is_stuck;  /* it waits with no time limit, and did not run while the owners were read */
};

/* In the order of their tids. */
typedef ARRAY(struct thread_status) status_array;

#endif
