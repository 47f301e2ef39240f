/* Threads fork while others run through code that has never been sampled, which keeps the unwinder
 * busy. No child hangs on a lock that it inherited, and the children's work is in the profile. */
#include "target.h"

static _Atomic int forkers_left = 2;

BURN void burn_in_forked_child(void)
{
    spin(0.006);
}

FRAME void wander(void)
{
    char text[64];
    for (int i = 0; i < 200; i++) {
        snprintf(text, sizeof text, "%*.*g %lx", i % 20, i % 17, i * 1.37e-3, (long)i * i);
        CHECK(strtod(text, NULL) >= 0);
    }
}

static void *worker(void *index)
{
    if ((intptr_t)index >= 2) {
        FOR_CPU (0.3) {
            if (forkers_left == 0)
                break;
            wander();
        }
        return NULL;
    }
    for (int round = 0; round < 30; round++) {
        pid_t child = round % 2 ? checked_fork() : _Fork();
        if (child == 0) {
            burn_in_forked_child();
            _exit(9);
        }
        CHECK(exited_with(wait_status(child), 9));
    }
    forkers_left--;
    return NULL;
}

int main(void)
{
    run_threads(4, worker);
    return ok();
}
