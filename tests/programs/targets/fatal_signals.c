/* Three children compute and then die: by abort, by a bad store and by SIGTERM.
 * Each wait status names the right signal, and the work before death is in a profile. */
#include "target.h"

BURN void burn_before_death(void)
{
    spin(0.25);
}

static void store_to_protected_page(void)
{
    *(volatile char *)map_pages(4096, PROT_NONE) = 1;
}

static void terminate(void)
{
    kill(getpid(), SIGTERM);
    sleep(2);
}

static int status_after(void (*die)(void))
{
    pid_t child = checked_fork();
    if (child == 0) {
        burn_before_death();
        die();
        _exit(0);
    }
    return wait_status(child);
}

int main(void)
{
    set_limit(RLIMIT_CORE, 0);
    CHECK(killed_by(status_after(abort), SIGABRT));
    CHECK(killed_by(status_after(store_to_protected_page), SIGSEGV));
    CHECK(killed_by(status_after(terminate), SIGTERM));
    return ok();
}
