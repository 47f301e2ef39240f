#include "signal/program/masked_wait.h"

#include "signal/program/sigprof.h"

#define SIGPROF_BIT SIGNAL_BIT(SIGPROF)

/* Blocked in earnest, a poke cannot slip in before the wait. */
static struct masked_wait shut_out_pokes(void)
{
    const uint64_t before = sys_change_mask(SIG_BLOCK, SIGPROF_BIT);

    return (struct masked_wait){true, program_sigprof_is_blocked(before), before};
}

struct masked_wait masked_wait_begin(const sigset_t *mask)
{
    if (!mask || !program_sigprof_may_be_blocked() || *signal_bits(mask) & SIGPROF_BIT)
        return (struct masked_wait){0};

    const struct masked_wait wait = shut_out_pokes();
    program_sigprof_set_blocked(false, wait.mask_before, wait.mask_before);
    program_sigprof_poke_self();
    return wait;
}

struct masked_wait masked_wait_begin_taking(void)
{
    const struct masked_wait wait = shut_out_pokes();

    program_sigprof_set_awaited(true);
    return wait;
}

void masked_wait_end(struct masked_wait wait)
{
    if (!wait.concerns_us)
        return;
    program_sigprof_set_awaited(false);
    program_sigprof_set_blocked(wait.was_blocked, wait.mask_before, wait.mask_before);
    if (!(wait.mask_before & SIGPROF_BIT))
        sys_change_mask(SIG_UNBLOCK, SIGPROF_BIT);
    program_sigprof_step_back();
}
