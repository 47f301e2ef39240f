#include "signal/unwind/walking/step.h"

#include "signal/unwind/rules/rule_lookup.h"
#include "signal/unwind/walking/bare_code.h"
#include "signal/unwind/walking/register_search.h"

static bool follow_in_full(struct walk *walk, const struct module *module, uintptr_t address,
                           struct rule rule)
{
    struct registers caller = walk->registers;

    walk->full_steps_left--;
    if (!rule_lookup_step_in_full(module, address, walk->target, &caller))
        return false;
    /* On aarch64, libunwind 1.8 gives no PC for the step to _start, where the rule does. */
    if (HAS_LINK_REGISTER && caller.value[REGISTER_PC] == 0 && rule.kind == RULE_CALL)
        return walk_follow(walk, rule, true);
    if (!walk_move_to(walk, caller.value[REGISTER_SP], true))
        return false;
    walk->registers = caller;
    return true;
}

static void learn(struct walk *walk, unsigned number, uint64_t value)
{
    walk->registers.value[number] = value;
    walk->registers.known |= value ? REGISTER_BIT(number) : 0;
}

/* Of a blocked thread, only SP and PC are given. */
static void find_hidden_register(struct walk *walk, const struct module *module, uintptr_t address,
                                 struct rule rule)
{
    const uintptr_t sp = walk_sp(walk);

    if (rule.base == REGISTER_FP && !walk_knows(walk, REGISTER_FP))
        learn(walk, REGISTER_FP, frame_search(walk->target, module, address, sp));
    if (HAS_LINK_REGISTER && rule.return_in_register && !walk_knows(walk, REGISTER_LINK))
        learn(walk, REGISTER_LINK,
              link_search(walk->target, address, sp + (uintptr_t)rule.offset * WORD_BYTES));
}

static enum step follow_unwind_data(struct walk *walk, const struct module *module,
                                    struct rule rule)
{
    uint64_t *const values = walk->registers.value;
    const uintptr_t address = values[REGISTER_PC] - !walk->interrupted;

    if (walk->target->is_other_thread)
        find_hidden_register(walk, module, address, rule);
    if (!walk_settle_sp(walk, rule))
        return STUCK;
    if (!walk->full_steps_left && (rule.kind == RULE_INTRICATE || !walk_knows(walk, rule.base)))
        return NEEDS_ALL_REGISTERS;
    if (!(walk->full_steps_left ? follow_in_full(walk, module, address, rule)
                                : walk_follow(walk, rule, true)))
        return STUCK;

    /* Whoever makes a stack by hand leaves zero or a marker for its first function to return to.
     * Wrong unwind data finds such words too, but mostly in assembly that calls nothing. */
    if (!is_code_address(values[REGISTER_PC]) && walk_is_off_own_stack(walk) &&
        (!walk->interrupted || values[REGISTER_PC] == 0))
        return REACHED_COROUTINE_BASE;
    return walk_arrive(walk, false);
}

HOT enum step step_to_caller(struct walk *walk, const struct module *module)
{
    struct rule rule;

    if (!module)
        return step_from_generated_code(walk);
    if (!rule_lookup(module, walk->registers.value[REGISTER_PC], walk->interrupted, &rule))
        return STUCK;
    switch (rule.kind) {
    case RULE_CALL:
    case RULE_INTRICATE:
        return follow_unwind_data(walk, module, rule);
    case RULE_SIGNAL_FRAME:
        return walk_follow_signal_frame(walk);
    case RULE_FIRST_FRAME:
        return walk_is_off_own_stack(walk) ? REACHED_COROUTINE_BASE : REACHED_FIRST_FRAME;
    case RULE_COROUTINE_BASE:
        return PASSED_COROUTINE_BASE;
    case RULE_GOROUTINE_BASE:
        return REACHED_GOROUTINE_BASE;
    default:
        return step_from_bare_code(walk, module, rule);
    }
}
