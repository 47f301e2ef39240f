/* Two threads make a call fail, compute for a while and only then look at errno.
 * It still holds the value that the call left. */
#include "target.h"

BURN void burn_holding_errno(void)
{
    FOR_CPU (0.25) {
        CHECK(access("/dev/null/below", F_OK) == -1);
        for (int i = 0; i < 10; i++)
            spin_once();
        CHECK(*(volatile int *)&errno == ENOTDIR);
    }
}

static void *worker(void *unused)
{
    burn_holding_errno();
    return unused;
}

int main(void)
{
    run_threads(2, worker);
    return ok();
}
