#include "attach/ptrace/tracee.h"

#ifdef __aarch64__

bool tracee_is_supported(void)
{
    return false;
}

/* Since no thread is paused, nothing calls the rest. */

long tracee_read(uint32_t tid, struct registers *registers)
{
    (void)tid, (void)registers;
    return -1;
}

void tracee_undo_interruption(uint32_t tid)
{
    (void)tid;
}

bool transfer_resume(uint32_t tid, struct transfer *transfer)
{
    (void)tid, (void)transfer;
    return false;
}

bool transfer_step(uint32_t tid, struct transfer *transfer, bool is_at_call)
{
    (void)tid, (void)transfer, (void)is_at_call;
    return false;
}

#endif
