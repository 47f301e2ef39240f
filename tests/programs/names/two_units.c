/* A second unit for inlines.c, with which it shares an inlined function. */
#include "inlines.h"

unsigned other_unit(unsigned value)
{
    return scramble(scramble(value) + 7);
}
