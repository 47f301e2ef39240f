/* All the work is done in a forked child that ends with _exit, as in a pre-fork server.
 * The child's exit code arrives and its work is in a profile. */
#include "target.h"

BURN void burn_in_child(void)
{
    spin(0.5);
}

int main(void)
{
    pid_t child = checked_fork();
    if (child == 0) {
        burn_in_child();
        _exit(7);
    }
    CHECK(exited_with(wait_status(child), 7));
    return ok();
}
