#include "signal/unwind/walking/bare_code.h"

#include "signal/unwind/rules/code.h"
#include "signal/unwind/rules/rule_lookup.h"
#include "signal/unwind/walking/scan.h"

enum {
    MAX_ENTRY_BYTES = 64, /* of stack used by the loader's entry code */
    MAX_GO_FRAME_BYTES = 16 << 10,
    MAX_CODE_DISTANCE = 256 << 20,
};

static bool is_return_address(struct walk *walk, const struct module *callee, uintptr_t pc)
{
    struct module other;
    struct rule rule;
    const struct module *module = callee && module_holds(callee, pc - 1)             ? callee
                                  : target_find_module(walk->target, pc - 1, &other) ? &other
                                                                                     : NULL;

    if (!module)
        return code_follows_call((struct code){.target = walk->target}, pc);
    return code_follows_call(code_in(module, pc - 1), pc) ||
           (rule_lookup(module, pc, false, &rule) &&
            (rule.kind == RULE_SIGNAL_FRAME || rule.kind == RULE_COROUTINE_BASE ||
             rule.kind == RULE_GOROUTINE_BASE));
}

/* Leaves the walk where it was unless the guess comes to a return address. */
static bool try_guess(struct walk *walk, const struct module *module, struct rule rule)
{
    const struct registers before = walk->registers;
    const unsigned stack_changes = walk->stack_changes;
    const bool sp_was_too_low = walk->sp_is_too_low;

    if (rule.kind != RULE_GUESS)
        return false;
    /* Assembly may keep its frame in any register that it knows its own helpers to leave alone. */
    if (walk->guessed && rule.base != REGISTER_FP)
        walk->registers.known |= REGISTER_BIT(rule.base);
    if (walk_settle_sp(walk, rule) && walk_follow(walk, rule, true) &&
        is_return_address(walk, module, walk->registers.value[REGISTER_PC]))
        return true;
    walk->registers = before;
    walk->sp_is_too_low = sp_was_too_low;
    if (walk->stack_changes != stack_changes)
        walk_enter_stack(walk);
    return false;
}

static bool pin_modules(struct walk *walk)
{
    return !walk->target->pin_modules || walk->pinned ||
           (walk->pinned = walk->target->pin_modules());
}

static enum step follow_scan(struct walk *walk, const struct module *module, bool has_frame_pointer)
{
    const struct scan scan = scan_for_caller(walk->target, &walk->registers, walk->interrupted);

    if (!try_guess(walk, module, scan.rule))
        return STUCK;
    walk->may_have_skipped |= scan.may_skip && !has_frame_pointer;
    return walk_arrive(walk, true);
}

/* Go gives every frame a frame pointer, but its leaves and its stack switches have no frame. */
static enum step step_from_go(struct walk *walk, const struct module *module, struct rule rule)
{
    const uint64_t *const values = walk->registers.value;
    const bool has_frame = values[REGISTER_FP] - values[REGISTER_SP] < MAX_GO_FRAME_BYTES;

    /* Reading on past a panic can make any function seem to have none. */
    if (rule.kind == RULE_GUESS && rule.base == REGISTER_SP && rule.offset == 1 &&
        scan_refutes(walk->target, values[REGISTER_SP], values[REGISTER_PC] - !walk->interrupted))
        rule = (struct rule){.kind = RULE_NONE};
    if (try_guess(walk, module, rule))
        return walk_arrive(walk, true);

    /* The scheduler enters the thread's stack at the top, and never returns. The frame pointer is
     * left in a goroutine that may be running elsewhere by now. */
    if (!HAS_LINK_REGISTER && rule.kind == RULE_NONE && !rule.indirect && !has_frame &&
        !walk->interrupted && !walk_is_off_own_stack(walk))
        return REACHED_FIRST_FRAME;
    if (follow_scan(walk, module, has_frame) == STEPPED)
        return STEPPED;

    /* To preempt a goroutine, or have it panic, Go makes it seem to have called from where it was.
     */
    if (!has_frame || !walk_follow(walk, rule_of_frame_pointer(), false) ||
        code_in(module, values[REGISTER_PC]).segment.size == 0)
        return STUCK;
    walk->interrupted = walk->guessed = true;
    return STEPPED;
}

enum step step_from_bare_code(struct walk *walk, const struct module *module, struct rule rule)
{
    const uintptr_t pc = walk->registers.value[REGISTER_PC];

    /* The loader's entry code, which runs the libraries' constructors. */
    if (walk->target->first_sp && walk->target->first_sp - walk_sp(walk) <= MAX_ENTRY_BYTES)
        return REACHED_FIRST_FRAME;
    if (!pin_modules(walk))
        return STUCK;
    if (module->is_go)
        return step_from_go(walk, module, rule);
    if (try_guess(walk, module, rule))
        return walk_arrive(walk, true);

    /* Unwind data has led to code that no call comes before. */
    const struct code code = code_in(module, pc - 1);
    if (!walk->interrupted && !walk->guessed && walk_is_off_own_stack(walk) && code.segment.size &&
        !code_follows_call(code, pc))
        return PASSED_COROUTINE_BASE;
    return follow_scan(walk, module, false);
}

/* A JIT's stubs build no frame, so the frame pointer would skip their caller. Its return address is
 * on top of the stack, and is known by lying in generated code near that of its own caller. */
static bool is_in_stub(struct target *target, const struct registers *registers)
{
    const uintptr_t sp = registers->value[REGISTER_SP], fp = registers->value[REGISTER_FP];
    uint64_t top = 0, next = 0;
    struct module module;

    return fp - sp < MAX_FRAME_BYTES && target_read(target, sp, &top) &&
           target_read(target, fp + WORD_BYTES, &next) &&
           top - next + MAX_CODE_DISTANCE < 2 * MAX_CODE_DISTANCE &&
           !target_find_module(target, top, &module) &&
           code_follows_call((struct code){.target = target}, top);
}

/* What the instructions at the PC show, or else a frame pointer. */
static struct rule guess_rule(struct target *target, const struct registers *registers,
                              bool interrupted)
{
    const uintptr_t pc = registers->value[REGISTER_PC];
    uint64_t before = 0, after = 0;

    if (interrupted)
        target_read(target, pc - WORD_BYTES, &before);
    target_read(target, pc, &after);

    int offset = arch_return_address_offset(before, after, interrupted);
    if (offset < 0 && interrupted && !HAS_LINK_REGISTER && is_in_stub(target, registers))
        offset = 0;
    if (offset == 0)
        return rule_of_entry();
    return offset < 0 ? rule_of_frame_pointer()
                      : rule_of_slot(REGISTER_SP, offset, SAVED_UNCHANGED);
}

enum step step_from_generated_code(struct walk *walk)
{
    const uintptr_t pc = walk->registers.value[REGISTER_PC];

    if (!pin_modules(walk))
        return STUCK;
    if (try_guess(walk, NULL, rule_lookup_generated(walk->target, pc, walk->interrupted)) ||
        walk_follow(walk, guess_rule(walk->target, &walk->registers, walk->interrupted), false))
        return walk_arrive(walk, true);
    return STUCK;
}
