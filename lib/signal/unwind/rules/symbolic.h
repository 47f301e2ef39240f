/* Values in terms of a frame's registers, and the rule that they spell out. Unwind data and
 * instructions are both read into these. Signal-safe. */
#ifndef UNWIND_SYMBOLIC_H
#define UNWIND_SYMBOLIC_H

#include "arch/arch.h"
#include "signal/unwind/rules/rule.h"

enum { SYMBOLIC_MAX_LOADS = 2 };

/* origin + offsets[0]; with one load, *(origin + offsets[0]) + offsets[1]; and so on. */
struct symbolic {
    uint16_t origin; /* a register; from REGISTER_COUNT up, something unknown */
    uint16_t loads;
    int32_t offsets[SYMBOLIC_MAX_LOADS + 1];
};

#define SYMBOLIC_UNKNOWN ((struct symbolic){.origin = UINT16_MAX})

static inline bool symbolic_equal(struct symbolic a, struct symbolic b)
{
    return a.origin == b.origin && a.loads == b.loads && a.offsets[0] == b.offsets[0] &&
           a.offsets[1] == b.offsets[1] && a.offsets[2] == b.offsets[2];
}

struct symbolic symbolic_plus(struct symbolic value, int64_t offset);
struct symbolic symbolic_load(struct symbolic address);

/* From the caller's registers. It is RULE_INTRICATE if they do not fit in a rule. */
struct rule symbolic_rule(const struct symbolic caller[REGISTER_COUNT]);

#endif
