/* How to step from a frame to its caller at one address: DWARF's answer, boiled down to a word.
 * "CFA" is DWARF's canonical frame address, the caller's stack pointer. */
#ifndef UNWIND_RULE_H
#define UNWIND_RULE_H

#include <stdint.h>

enum rule_kind {
    RULE_NONE, /* no unwind data, or data of a form that does not fit here */
    RULE_CALL,
    RULE_SIGNAL_FRAME,
    RULE_FIRST_FRAME,
};

/* Where the caller's value of a register is. */
enum saved_place { SAVED_NOWHERE, SAVED_UNCHANGED, SAVED_BY_CFA, SAVED_BY_FP };

enum { RULE_OFFSET_BITS = 26, RULE_SLOT_BITS = 10, RULE_PLAIN_SLOTS = 16 };

/* CFA = base + offset, or the word stored there (plus 8) in code that realigns its stack. Slots are
 * counted in words. The return address is just below the CFA unless a register holds it. */
struct rule {
    unsigned kind : 2;
    unsigned base : 4;
    signed offset : RULE_OFFSET_BITS;
    unsigned is_plain : 1; /* based on SP or FP, with all that it saves just below the CFA */
    unsigned indirect : 1;
    unsigned plus_word : 1;
    unsigned return_in_register : 1;
    unsigned return_register : 4;
    unsigned fp_place : 2;
    signed fp_slot : RULE_SLOT_BITS;
    unsigned spare_place : 2;
    signed spare_slot : RULE_SLOT_BITS;
};

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "the cache stores a rule as one word");

#endif
