/* Does through syscall() and prctl() what would end its sampling, or kill it: resets every signal
 * as a browser's launcher does, turns off its perf events, and exits. */
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "target.h"

BURN void burn_with_events_disabled(void)
{
    spin(0.2);
}

BURN void burn_with_signals_reset(void)
{
    spin(0.2);
}

int main(void)
{
    const uint64_t by_default[4] = {0};

    spin(0.05);
    CHECK(prctl(PR_TASK_PERF_EVENTS_DISABLE) == 0 || errno == EINVAL);
    burn_with_events_disabled();
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, by_default, NULL, sizeof(uint64_t));
    burn_with_signals_reset();
    syscall(SYS_exit_group, ok());
}
