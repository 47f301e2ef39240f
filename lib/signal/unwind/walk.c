#include "signal/unwind/walk.h"

enum { MAX_STACK_CHANGES = 64 };

void walk_enter_stack(struct walk *walk)
{
    const uintptr_t lowest = walk_sp(walk) - RED_ZONE_BYTES;

    walk->memory.safe = range_holds(walk->stack, lowest)
                            ? (struct address_range){lowest, walk->stack.high}
                            : (struct address_range){0, 0};
    if (!walk->memory.safe.high)
        memory_enter_stack(&walk->memory, walk_sp(walk));
}

/* A frame's saved values lie above it and on the same stack. Anything else is a wrong turn. */
static bool is_in_reach(const struct walk *walk, uintptr_t address)
{
    return walk->memory.safe.high ? range_holds(walk->memory.safe, address)
                                  : address - (walk_sp(walk) - RED_ZONE_BYTES) < MAX_FRAME_BYTES;
}

static bool read_stack(struct walk *walk, uintptr_t address, uint64_t *word)
{
    return is_in_reach(walk, address) && memory_read(&walk->memory, address, word);
}

bool walk_move_to(struct walk *walk, uintptr_t cfa, bool may_change_stack)
{
    const bool is_own = range_holds(walk->stack, cfa - 1), was_own = walk->memory.safe.high;
    uint64_t word;

    if (cfa >= walk_sp(walk) + !walk->interrupted && is_in_reach(walk, cfa - 1))
        return true;
    /* The lower part of the thread's own stack may not be mapped yet. */
    if (!may_change_stack || (is_own && was_own) || ++walk->stack_changes > MAX_STACK_CHANGES ||
        (is_own && !memory_read(&walk->memory, cfa - RED_ZONE_BYTES, &word)))
        return false;
    walk->registers.value[REGISTER_SP] = cfa;
    walk_enter_stack(walk);
    return true;
}

/* `anchors` has the address that each place counts from. */
static void restore(struct walk *walk, unsigned number, unsigned place, int slot,
                    const uintptr_t *anchors, struct registers *caller)
{
    if (place == SAVED_UNCHANGED
            ? walk_knows(walk, number)
            : place != SAVED_NOWHERE &&
                  read_stack(walk, anchors[place] + (uintptr_t)slot * WORD_BYTES,
                             &caller->value[number]))
        caller->known |= REGISTER_BIT(number);
}

bool walk_follow(struct walk *walk, struct rule rule, bool may_change_stack)
{
    struct registers caller = walk->registers;
    const uintptr_t base = caller.value[rule.base];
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
    caller.known = REGISTER_BIT(REGISTER_SP);
    if (rule.return_in_register) {
        caller.value[REGISTER_PC] = caller.value[rule.pc_slot];
        caller.known |= REGISTER_BIT(REGISTER_PC);
    }
    caller.value[REGISTER_SP] = cfa;
    restore(walk, REGISTER_PC, rule.pc_place, rule.pc_slot, anchors, &caller);
    restore(walk, REGISTER_FP, rule.fp_place, rule.fp_slot, anchors, &caller);
    restore(walk, REGISTER_SPARE, rule.spare_place, rule.spare_slot, anchors, &caller);
    walk->registers = caller;
    return walk_knows(walk, REGISTER_PC);
}

enum step walk_arrive(struct walk *walk, bool guessed)
{
    walk->interrupted = false;
    walk->guessed = guessed;
    return is_code_address(walk->registers.value[REGISTER_PC]) ? STEPPED : STUCK;
}

enum step walk_follow_signal_frame(struct walk *walk)
{
    struct registers saved = {.known = REGISTER_BIT(REGISTER_COUNT) - 1};

    if (++walk->stack_changes > MAX_STACK_CHANGES)
        return STUCK;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        if (!read_stack(walk, walk_sp(walk) + arch_context_offset(number), &saved.value[number]))
            return STUCK;
    }
    walk->registers = saved;
    walk->interrupted = true;
    walk->guessed = false;
    walk_enter_stack(walk);
    return STEPPED;
}
