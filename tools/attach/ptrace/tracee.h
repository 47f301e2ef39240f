/* The registers of a thread that ptrace has stopped, and the repair of the system call that the
 * stop cut short. To the kernel a stop is a pending signal, so some waits fail with EINTR, and a
 * large transfer returns early. */
#ifndef ATTACH_TRACEE_H
#define ATTACH_TRACEE_H

#include "arch/arch.h"

/* False where a call cannot be repaired: aarch64 hides a call's first argument from the tracer. */
bool tracee_is_supported(void);

/* Gives the system call that it is leaving, or -1. No register is known of a 32-bit thread. */
long tracee_read(uint32_t tid, struct registers *registers);

/* Has a call that failed with EINTR made again, unless a handler of the program's is to run. */
void tracee_undo_interruption(uint32_t tid);

/* The rest of a transfer, which the thread makes as a further call while it is traced. */
struct transfer {
    uint64_t done; /* bytes; 0 unless one is under way */
    bool has_entered, is_abandoned;
    uint64_t call, arguments[6], pc; /* as the program made it */
};

/* If the stop cut a transfer short, sets the thread up for the rest, and returns true. */
bool transfer_resume(uint32_t tid, struct transfer *transfer);

/* For each stop from then on. Returns false once the thread has the sum as its call's result. */
bool transfer_step(uint32_t tid, struct transfer *transfer, bool is_at_call);

#endif
