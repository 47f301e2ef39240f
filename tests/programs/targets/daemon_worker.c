/* Becomes a daemon in the classic way: a new session, another folder, no descriptors. The work on
 * both sides of that is in the profile. */
#include "target.h"

BURN void burn_before_daemon(void)
{
    spin(0.3);
}

BURN void burn_in_daemon(void)
{
    spin(0.3);
}

int main(void)
{
    int alive[2];
    char byte;
    CHECK(pipe(alive) == 0);
    pid_t child = checked_fork();
    if (child == 0) {
        CHECK(dup2(alive[1], STDIN_FILENO) == STDIN_FILENO);
        burn_before_daemon();
        CHECK(daemon(0, 1) == 0);
        for (int number = 3; number < 5000; number++)
            close(number);
        burn_in_daemon();
        CHECK(write(STDIN_FILENO, "", 1) == 1);
        exit(0);
    }
    close(alive[1]);
    CHECK(exited_with(wait_status(child), 0));
    CHECK(read(alive[0], &byte, 1) == 1);
    CHECK(read(alive[0], &byte, 1) == 0); /* it has gone */
    return ok();
}
