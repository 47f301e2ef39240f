/* The innermost frame of HotSpot's generated code may be half built, half taken down, or a stub's,
 * which has no recorded size. This lists where its caller can be, the likeliest first. */
#ifndef ATTACH_JAVA_UNFINISHED_FRAMES_H
#define ATTACH_JAVA_UNFINISHED_FRAMES_H

#include "arch/arch.h"
#include "hotspot/code_cache.h"

struct position {
    uintptr_t pc, sp, fp;
};

static inline struct position position_of(const struct registers *registers)
{
    return (struct position){registers->value[REGISTER_PC], registers->value[REGISTER_SP],
                             registers->value[REGISTER_FP]};
}

static inline uintptr_t slot_of(uintptr_t base, int words)
{
    return hotspot_word(base + (uintptr_t)(intptr_t)words * WORD_BYTES);
}

/* The caller of a frame that ends at `sp`, with the return address and the frame pointer. */
static inline struct position position_above(uintptr_t sp)
{
    return (struct position){arch_plain_address(slot_of(sp, -1)), sp, slot_of(sp, -2)};
}

enum { MOST_CALLERS = 8 };

/* These give how many there are. */
size_t callers_of_blob(struct blob blob, const struct registers *registers, bool is_interrupted,
                       struct position callers[static MOST_CALLERS]);

/* For the interpreter as it enters a method. */
size_t callers_of_interpreter(const struct registers *registers,
                              struct position callers[static MOST_CALLERS]);

#endif
