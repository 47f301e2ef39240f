/* Linked statically, so that nothing can be preloaded into it. */
#include "targets/target.h"

int main(void)
{
    spin(0.05);
    return ok();
}
