/* Works in an at_quick_exit handler. The handler runs, and its work is in the profile. */
#include "target.h"

BURN void burn_in_quick_exit_handler(void)
{
    spin(0.3);
    ok();
}

int main(void)
{
    CHECK(at_quick_exit(burn_in_quick_exit_handler) == 0);
    quick_exit(0);
}
