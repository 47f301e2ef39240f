/* A child computes until its parent sends SIGKILL.
 * The wait status says so, and what was written while it ran is a readable profile. */
#include "target.h"

BURN void burn_until_killed(int ready)
{
    spin(0.7);
    CHECK(write(ready, "", 1) == 1);
    spin(5);
}

int main(void)
{
    int ready[2];
    char byte;
    CHECK(pipe(ready) == 0);
    pid_t child = checked_fork();
    if (child == 0) {
        burn_until_killed(ready[1]);
        _exit(0);
    }
    close(ready[1]);
    CHECK(read(ready[0], &byte, 1) == 1);
    CHECK(kill(child, SIGKILL) == 0);
    CHECK(killed_by(wait_status(child), SIGKILL));
    return ok();
}
