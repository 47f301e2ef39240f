/* Workers close their descriptors and give up root, in both orders, and one then execs. None could
 * open the profile, yet all are in it. Run by an ordinary user, they only close and exec. */
#include "target.h"

enum { NOBODY = 65534 };

BURN void burn_after_close_then_drop(void)
{
    spin(0.3);
}

BURN void burn_after_drop_then_close(void)
{
    spin(0.3);
}

BURN void burn_after_drop_then_exec(void)
{
    spin(0.3);
}

static void drop(void)
{
    CHECK(getuid() != 0 || (setgid(NOBODY) == 0 && setuid(NOBODY) == 0));
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        burn_after_drop_then_exec();
        return 0;
    }
    if (checked_fork() == 0) {
        closefrom(3);
        drop();
        burn_after_close_then_drop();
        _exit(0);
    }
    if (checked_fork() == 0) {
        drop();
        closefrom(3);
        CHECK(close_range(3, ~0u, 0) == 0);
        burn_after_drop_then_close();
        CHECK(execl(argv[0], argv[0], "again", (char *)NULL) == 0);
    }
    CHECK(exited_with(wait_status(-1), 0) && exited_with(wait_status(-1), 0));
    return ok();
}
