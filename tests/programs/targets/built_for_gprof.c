/* Built with -pg, so glibc samples it with SIGPROF and ITIMER_PROF. That timer stays as it was set.
 */
#include "target.h"

BURN void burn_under_gprof(void)
{
    spin(0.3);
}

int main(void)
{
    struct itimerval timer;
    burn_under_gprof();
    CHECK(getitimer(ITIMER_PROF, &timer) == 0 && timer.it_interval.tv_usec == 10000);
    return ok();
}
