/* Enters a new user namespace, which the kernel refuses with EINVAL to a threaded process.
 * That must not happen; any other refusal is the machine's policy, and the step is skipped. */
#include "target.h"
#include <sched.h>

BURN void burn_after_unshare(void)
{
    spin(0.4);
}

int main(void)
{
    int supported = access("/proc/self/ns/user", F_OK) == 0;
    spin(0.1);
    if (!supported || unshare(CLONE_NEWUSER) != 0) {
        CHECK(!supported || errno != EINVAL);
        dprintf(STDOUT_FILENO, "skipped: no user namespaces here\n");
    }
    burn_after_unshare();
    return ok();
}
