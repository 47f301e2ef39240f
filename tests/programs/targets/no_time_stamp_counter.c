/* Gives up the processor's time-stamp counter, which the vdso reads, and then works and waits. */
#include <poll.h>

#include "parts/sandbox.h"

BURN void burn_without_counter(void)
{
    struct timespec used = {0};

    while (used.tv_sec == 0 && used.tv_nsec < 200000000) {
        for (int i = 0; i < 100; i++)
            spin_once();
        CHECK(syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used) == 0);
    }
}

int main(void)
{
    CHECK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0 || errno == EINVAL);
    burn_without_counter();
    CHECK(poll(NULL, 0, 1) == 0 && usleep(1000) == 0);
    return ok();
}
