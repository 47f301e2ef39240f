/* Inlined from another file, so that a frame's file differs from its caller's. */
#ifndef INLINES_H
#define INLINES_H

static inline __attribute__((always_inline)) unsigned scramble(unsigned value)
{
    value ^= value >> 13;
    return value * 2654435761U;
}

#endif
