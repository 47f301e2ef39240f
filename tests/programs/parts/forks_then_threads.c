/* Has one thread when it forks, and starts another in the child. */
#include "targets/target.h"

BURN void *burn_in_childs_thread(void *unused)
{
    spin(0.3);
    return unused;
}

int main(void)
{
    const pid_t child = checked_fork();

    if (child == 0) {
        run_threads(1, burn_in_childs_thread);
        return 0;
    }
    CHECK(exited_with(wait_status(child), 0));
    return ok();
}
