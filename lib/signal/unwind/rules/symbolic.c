#include "signal/unwind/rules/symbolic.h"

HOT_ON_MISS struct symbolic symbolic_plus(struct symbolic value, int64_t offset)
{
    int32_t *const last = &value.offsets[value.loads];

    return __builtin_add_overflow(*last, offset, last) ? SYMBOLIC_UNKNOWN : value;
}

HOT_ON_MISS struct symbolic symbolic_load(struct symbolic address)
{
    return address.loads++ < SYMBOLIC_MAX_LOADS ? address : SYMBOLIC_UNKNOWN;
}

static struct symbolic in_register(unsigned number)
{
    return (struct symbolic){.origin = (uint16_t)number};
}

static bool fits(int64_t number, unsigned bits)
{
    return number >= -(INT64_C(1) << (bits - 1)) && number < INT64_C(1) << (bits - 1);
}

/* Whether the value is read from a whole number of words away from `base`, and how many. */
static HOT_ON_MISS bool is_saved_by(struct symbolic value, struct symbolic base, int *slot)
{
    const int64_t offset = (int64_t)value.offsets[base.loads] - base.offsets[base.loads];

    *slot = (int)(offset / WORD_BYTES);
    return value.loads > 0 && offset % WORD_BYTES == 0 && fits(*slot, RULE_SLOT_BITS) &&
           symbolic_equal(value, symbolic_load(symbolic_plus(base, offset)));
}

struct saved {
    enum saved_place place;
    int slot;
};

static HOT_ON_MISS struct saved find_saved(const struct symbolic *caller, unsigned number)
{
    int slot;

    if (symbolic_equal(caller[number], in_register(number)))
        return (struct saved){SAVED_UNCHANGED, 0};
    if (is_saved_by(caller[number], caller[REGISTER_SP], &slot))
        return (struct saved){SAVED_BY_CFA, slot};
    if (is_saved_by(caller[number], in_register(caller[REGISTER_SP].origin), &slot))
        return (struct saved){SAVED_BY_BASE, slot};
    return (struct saved){SAVED_NOWHERE, 0};
}

static bool is_plain(struct saved saved)
{
    return saved.place == SAVED_UNCHANGED ||
           (saved.place == SAVED_BY_CFA && saved.slot < 0 && saved.slot >= -RULE_PLAIN_SLOTS);
}

static bool is_signal_frame(const struct symbolic *caller)
{
    const struct symbolic slot =
        symbolic_plus(in_register(REGISTER_SP), (int64_t)arch_context_offset(REGISTER_PC));

    return caller[REGISTER_SP].loads == 1 &&
           symbolic_equal(caller[REGISTER_PC], symbolic_load(slot));
}

static bool cfa_fits(struct symbolic cfa)
{
    return cfa.origin < REGISTER_PC && cfa.loads <= 1 && cfa.offsets[0] % WORD_BYTES == 0 &&
           fits(cfa.offsets[0] / WORD_BYTES, RULE_OFFSET_BITS) &&
           cfa.offsets[1] % WORD_BYTES == 0 &&
           (uint32_t)cfa.offsets[1] / WORD_BYTES < 1u << RULE_PLUS_BITS;
}

HOT_ON_MISS struct rule symbolic_rule(const struct symbolic caller[REGISTER_COUNT])
{
    const struct symbolic cfa = caller[REGISTER_SP];
    const struct saved pc = find_saved(caller, REGISTER_PC), fp = find_saved(caller, REGISTER_FP);
    const struct saved spare = find_saved(caller, REGISTER_SPARE);
    const unsigned link = caller[REGISTER_PC].origin;
    const bool is_linked =
        link < REGISTER_PC && symbolic_equal(caller[REGISTER_PC], in_register(link));

    if (is_signal_frame(caller))
        return (struct rule){.kind = RULE_SIGNAL_FRAME};
    if (!cfa_fits(cfa) || (!is_linked && pc.place != SAVED_BY_CFA && pc.place != SAVED_BY_BASE))
        return (struct rule){.kind = RULE_INTRICATE};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" /* each field's range is checked above */
    return (struct rule){
        .kind = RULE_CALL,
        .base = cfa.origin,
        .offset = cfa.offsets[0] / WORD_BYTES,
        .is_plain = (cfa.origin == REGISTER_SP || cfa.origin == REGISTER_FP) && cfa.loads == 0 &&
                    pc.place == SAVED_BY_CFA && is_plain(pc) &&
                    (HAS_LINK_REGISTER || pc.slot == -1) && is_plain(fp) && is_plain(spare),
        .indirect = cfa.loads,
        .plus = cfa.offsets[1] / WORD_BYTES,
        .return_in_register = is_linked,
        .pc_place = pc.place,
        .pc_slot = is_linked ? (int)link : pc.slot,
        .fp_place = fp.place,
        .fp_slot = fp.slot,
        .spare_place = spare.place,
        .spare_slot = spare.slot,
    };
#pragma GCC diagnostic pop
}
