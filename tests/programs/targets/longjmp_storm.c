/* A fast timer's handler jumps out of whatever was running, from an alternate stack, as time-outs
 * in old programs do. Nothing of ours is left half done, so sampling goes on. */
#include "target.h"
#include <setjmp.h>

static sigjmp_buf landing;

BURN void burn_between_jumps(void)
{
    spin(1);
}

BURN void burn_after_jumps(void)
{
    spin(0.3);
}

static void jump(int number)
{
    siglongjmp(landing, number);
}

int main(void)
{
    const stack_t alternate = {.ss_sp = guarded_stack(64 << 10), .ss_size = 64 << 10};
    const double end = thread_cpu() + 0.4;

    CHECK(sigaltstack(&alternate, NULL) == 0);
    handle_signal(SIGALRM, jump, SA_ONSTACK);
    if (sigsetjmp(landing, 1) == 0)
        CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 370}, {0, 370}}, NULL) == 0);
    if (thread_cpu() < end)
        burn_between_jumps();
    signal(SIGALRM, SIG_IGN);
    burn_after_jumps();
    return ok();
}
