/* How to step from a frame to its caller at one address: DWARF's answer, boiled down to a word.
 * "CFA" is DWARF's canonical frame address, the caller's stack pointer. */
#ifndef UNWIND_RULE_H
#define UNWIND_RULE_H

#include "arch/arch.h"

enum rule_kind {
    RULE_NONE,
    RULE_CALL,
    RULE_GUESS,     /* like a call, but no unwind data vouches for it */
    RULE_INTRICATE, /* unwind data of a form that does not fit here */
    RULE_SIGNAL_FRAME,
    RULE_FIRST_FRAME,
    RULE_COROUTINE_BASE,
    RULE_GOROUTINE_BASE,
};

/* Where the caller's value of a register is. */
enum saved_place { SAVED_NOWHERE, SAVED_UNCHANGED, SAVED_BY_CFA, SAVED_BY_BASE };

enum { RULE_OFFSET_BITS = 22, RULE_SLOT_BITS = 7, RULE_PLUS_BITS = 4, RULE_PLAIN_SLOTS = 16 };

/* CFA = base + offset; or, in code that realigns its stack, the word stored there and a little
 * more. All distances are in words. */
struct rule {
    unsigned kind : 3;
    unsigned base : 5;
    unsigned plus : RULE_PLUS_BITS;
    unsigned pc_place : 2;
    unsigned fp_place : 2;
    unsigned spare_place : 2;
    signed pc_slot : RULE_SLOT_BITS;
    signed fp_slot : RULE_SLOT_BITS;
    signed spare_slot : RULE_SLOT_BITS;
    unsigned is_plain : 1; /* based on SP or FP, with all that it saves just below the CFA */
    unsigned indirect : 1;
    unsigned return_in_register : 1;  /* whose number is then in pc_slot */
    signed offset : RULE_OFFSET_BITS; /* last, so that one shift gives it */
};

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "the cache stores a rule as one word");

/* For a frame pointer that points at the caller's, with the return address above. */
static inline struct rule rule_of_frame_pointer(void)
{
    return (struct rule){.kind = RULE_GUESS,
                         .base = REGISTER_FP,
                         .offset = 2,
                         .pc_place = SAVED_BY_CFA,
                         .pc_slot = -1,
                         .fp_place = SAVED_BY_CFA,
                         .fp_slot = -2};
}

/* For a function that has done nothing to the stack or the registers since it was called. */
static inline struct rule rule_of_entry(void)
{
    return (struct rule){.kind = RULE_GUESS,
                         .base = REGISTER_SP,
                         .offset = !HAS_LINK_REGISTER,
                         .return_in_register = HAS_LINK_REGISTER,
                         .pc_place = HAS_LINK_REGISTER ? SAVED_NOWHERE : SAVED_BY_CFA,
                         .pc_slot = HAS_LINK_REGISTER ? REGISTER_LINK : -1,
                         .fp_place = SAVED_UNCHANGED,
                         .spare_place = SAVED_UNCHANGED};
}

/* For a return address that a call pushed, this far from a register. `others` says what has become
 * of the caller's registers. */
static inline struct rule rule_of_slot(unsigned base, int offset, enum saved_place others)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" /* callers stay within a few pages */
    return (struct rule){.kind = RULE_GUESS,
                         .base = base,
                         .offset = offset / WORD_BYTES + 1,
                         .pc_place = SAVED_BY_CFA,
                         .pc_slot = -1,
                         .fp_place = others,
                         .spare_place = others};
#pragma GCC diagnostic pop
}

#endif
