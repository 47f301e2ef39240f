/* A library that works as it is loaded and as the program ends. */
#include "targets/target.h"

int eager_library_is_ready;

BURN __attribute__((constructor)) void burn_in_library_constructor(void)
{
    spin(0.3);
    eager_library_is_ready = 1;
}

BURN __attribute__((destructor)) void burn_in_library_destructor(void)
{
    spin(0.3);
    ok();
}
