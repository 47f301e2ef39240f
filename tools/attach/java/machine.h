/* What HotSpot does differently on each processor. Slots are in words from the frame pointer, as in
 * its frame_x86.hpp and frame_aarch64.hpp. */
#ifndef ATTACH_JAVA_MACHINE_H
#define ATTACH_JAVA_MACHINE_H

#include "arch/arch.h"

/* Of an interpreted frame. The bytecode pointer's is the lowest that a walk needs. */
enum {
    RETURN_SLOT = 1,
    CALLER_SP_SLOT = -1,
    SP_AT_CALL_SLOT = -2, /* 0 unless the method is calling another */
    METHOD_SLOT = -3,
    JDK_8_BYTECODE_SLOT = -7,
};

/* As the interpreter enters a method, it holds the caller's stack pointer and the return address in
 * registers. The frame by which native code calls Java has the address of a JavaCallWrapper. */
#ifdef __x86_64__

enum { BYTECODE_SLOT = -8, CALL_WRAPPER_SLOT = -6 };
enum { BYTECODE_REGISTER = 13, CALLER_SP_REGISTER = 13, RETURN_REGISTER = 0 };

/* The bits below the address in a reference of generational ZGC. */
static inline unsigned zgc_color_bits(uintptr_t reference)
{
    return 12 + (unsigned)__builtin_ffs((int)(reference >> 12 & 0xf));
}

#else

enum { BYTECODE_SLOT = -9, CALL_WRAPPER_SLOT = -8 };
enum { BYTECODE_REGISTER = 22, CALLER_SP_REGISTER = 19, RETURN_REGISTER = REGISTER_LINK };

static inline unsigned zgc_color_bits(uintptr_t reference)
{
    (void)reference;
    return 16;
}

#endif

#endif
