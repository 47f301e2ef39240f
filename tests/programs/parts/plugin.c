/* Built twice. The two are the same size, so they load at one address, but their function has
 * another name and another frame. */
#include "targets/target.h"

#ifndef FRAME_BYTES
#define FRAME_BYTES 200
#endif

BURN void NAME(void)
{
    volatile char locals[FRAME_BYTES];
    locals[0] = 1;
    spin(0.03);
    locals[1] = locals[0];
}

void (*const entry)(void) = NAME;
