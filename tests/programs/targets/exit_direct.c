/* Computes and leaves through _exit, as shells and linkers do.
 * No atexit handler runs, yet the work is in the profile. */
#include "target.h"

BURN void burn_before_exit(void)
{
    spin(0.5);
}

static void must_not_run(void)
{
    CHECK(!"_exit ran an atexit handler");
}

int main(void)
{
    atexit(must_not_run);
    burn_before_exit();
    _exit(ok());
}
