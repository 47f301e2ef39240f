/* A threaded program becomes a static one, which the library cannot follow into. That program
 * computes for many ticks, and no timer or pending signal of ours kills it. */
#include "target.h"

BURN void burn_before_static_program(void)
{
    spin(0.3);
}

static void *busy(void *unused)
{
    spin(60);
    return unused;
}

int main(void)
{
    pthread_t thread;
    burn_before_static_program();
    start_threads(&thread, 1, 0, busy);
    spin(0.03);
    CHECK(execl(part_path("static_program"), "static_program", (char *)NULL) == 0);
}
