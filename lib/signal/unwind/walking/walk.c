#include "signal/unwind/walking/walk.h"

enum { MAX_STACK_CHANGES = 64 };

HOT void walk_restart(struct walk *walk, const struct registers *registers)
{
    /* Word by word, since a block copy is slow to start. */
#pragma GCC unroll 64
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        walk->registers.value[number] = ((const volatile uint64_t *)registers->value)[number];
    walk->registers.known = registers->known;
    walk->interrupted = true;
    walk->guessed = walk->sp_is_too_low = walk->may_have_skipped = false;
    walk_enter_stack(walk);
}

HOT void walk_enter_stack(struct walk *walk)
{
    const uintptr_t lowest = walk_sp(walk) - RED_ZONE_BYTES;
    const struct address_range stack = walk->target->stack;
    struct memory *const memory = walk->target->own_memory;

    walk->live = range_holds(stack, lowest) ? (struct address_range){lowest, stack.high}
                                            : (struct address_range){0, 0};
    if (memory)
        memory->safe = walk->live;
    if (memory && !walk->live.high)
        memory_enter_stack(memory, walk_sp(walk));
}

/* A frame's saved values lie above it and on the same stack. Anything else is a wrong turn. */
static bool is_in_reach(const struct walk *walk, uintptr_t address)
{
    return walk->live.high ? range_holds(walk->live, address)
                           : address - (walk_sp(walk) - RED_ZONE_BYTES) < MAX_FRAME_BYTES;
}

static HOT bool read_stack(struct walk *walk, uintptr_t address, uint64_t *word)
{
    return is_in_reach(walk, address) && target_read(walk->target, address, word);
}

HOT bool walk_move_to(struct walk *walk, uintptr_t cfa, bool may_change_stack)
{
    const bool is_own = range_holds(walk->target->stack, cfa - 1), was_own = walk->live.high;
    uint64_t word;

    if (cfa >= walk_sp(walk) + !walk->interrupted && is_in_reach(walk, cfa - 1))
        return true;
    /* The lower part of the thread's own stack may not be mapped yet. */
    if (!may_change_stack || (is_own && was_own) || ++walk->stack_changes > MAX_STACK_CHANGES ||
        (is_own && !target_read(walk->target, cfa - RED_ZONE_BYTES, &word)))
        return false;
    walk->registers.value[REGISTER_SP] = cfa;
    walk_enter_stack(walk);
    return true;
}

/* Gives the register's bit, if its value is now the caller's. `anchors` has the address that each
 * place counts from. */
static HOT uint64_t restore(struct walk *walk, unsigned number, unsigned place, int slot,
                            const uintptr_t *anchors)
{
    if (place == SAVED_UNCHANGED)
        return walk->registers.known & REGISTER_BIT(number);
    return place != SAVED_NOWHERE && read_stack(walk, anchors[place] + (uintptr_t)slot * WORD_BYTES,
                                                &walk->registers.value[number])
               ? REGISTER_BIT(number)
               : 0;
}

HOT bool walk_follow(struct walk *walk, struct rule rule, bool may_change_stack)
{
    uint64_t *const values = walk->registers.value;
    const uintptr_t base = values[rule.base];
    uint64_t cfa = base + (uint64_t)rule.offset * WORD_BYTES;

    if (!walk_knows(walk, rule.base) || (rule.indirect && !read_stack(walk, cfa, &cfa)))
        return false;
    cfa += (uint64_t)rule.plus * WORD_BYTES;
    if (rule.return_in_register
            ? !walk->interrupted || !walk_knows(walk, (unsigned)rule.pc_slot)
            : cfa == walk_sp(walk) ||
                  !walk_move_to(walk, cfa,
                                may_change_stack && (rule.base != REGISTER_SP || rule.indirect)))
        return false;

    const uintptr_t anchors[] = {[SAVED_BY_CFA] = cfa, [SAVED_BY_BASE] = base};
    uint64_t known = REGISTER_BIT(REGISTER_SP);
    if (rule.return_in_register) {
        values[REGISTER_PC] = values[rule.pc_slot];
        known |= REGISTER_BIT(REGISTER_PC);
    }
    known |= restore(walk, REGISTER_PC, rule.pc_place, rule.pc_slot, anchors);
    known |= restore(walk, REGISTER_FP, rule.fp_place, rule.fp_slot, anchors);
    known |= restore(walk, REGISTER_SPARE, rule.spare_place, rule.spare_slot, anchors);
    values[REGISTER_SP] = cfa;
    values[REGISTER_PC] = arch_plain_address(values[REGISTER_PC]);
    walk->registers.known = known;
    walk->sp_is_too_low = HAS_LINK_REGISTER && rule.kind == RULE_GUESS &&
                          (rule.base == REGISTER_FP || walk->sp_is_too_low);
    return walk_knows(walk, REGISTER_PC);
}

/* The frame pointer points at where this function saved its caller's. */
HOT bool walk_settle_sp(struct walk *walk, struct rule rule)
{
    if (!HAS_LINK_REGISTER || !walk->sp_is_too_low || rule.base != REGISTER_SP)
        return true;

    const int slot = rule.fp_slot + (rule.fp_place == SAVED_BY_CFA ? rule.offset : 0);
    const uintptr_t sp = walk->registers.value[REGISTER_FP] - (uintptr_t)slot * WORD_BYTES;
    if (!walk_knows(walk, REGISTER_FP) || rule.fp_place < SAVED_BY_CFA || sp < walk_sp(walk))
        return false;
    walk->registers.value[REGISTER_SP] = sp;
    walk->sp_is_too_low = false;
    return true;
}

HOT enum step walk_arrive(struct walk *walk, bool guessed)
{
    walk->interrupted = false;
    walk->guessed = guessed;
    return is_code_address(walk->registers.value[REGISTER_PC]) ? STEPPED : STUCK;
}

enum step walk_follow_signal_frame(struct walk *walk)
{
    const uintptr_t context = walk_sp(walk) + SIGNAL_CONTEXT_OFFSET;
    struct registers saved = {.known = REGISTER_BIT(REGISTER_COUNT) - 1};

    if (++walk->stack_changes > MAX_STACK_CHANGES)
        return STUCK;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        if (!read_stack(walk, context + arch_context_offset(number), &saved.value[number]))
            return STUCK;
    }
    walk->registers = saved;
    walk->interrupted = true;
    walk->guessed = walk->sp_is_too_low = false;
    walk_enter_stack(walk);
    return STEPPED;
}
