#include "signal/unwind/walking/scan.h"

#include "signal/unwind/rules/code.h"
#include "signal/unwind/rules/rule_lookup.h"

enum { MAX_BYTES_UP = 4096, MAX_BYTES_DOWN = 2048 };

/* What a word on the stack is. Locals hold stale return addresses, so the call must be looked at.
 */
enum verdict { NO_RETURN_ADDRESS, CALLS_OTHER_CODE, MAY_CALL_THIS_CODE, CALLS_THIS_CODE };

static enum verdict judge_word(struct target *target, uint64_t word, uintptr_t address,
                               bool is_likely)
{
    struct module module;

    word = arch_plain_address(word);
    /* It takes a system call to look at generated code. */
    if (!target_find_module(target, word, &module))
        return is_likely && code_follows_call((struct code){.target = target}, word)
                   ? MAY_CALL_THIS_CODE
                   : NO_RETURN_ADDRESS;
    const struct code code = code_in(&module, word - 1);
    if (code_is_goroutine_base(code, word))
        return MAY_CALL_THIS_CODE;
    if (!code_follows_call(code, word))
        return NO_RETURN_ADDRESS;
    const uintptr_t callee = code_callee(code, word);
    if (!module_holds(&module, callee))
        return MAY_CALL_THIS_CODE;
    return code_leads_to(target, callee, address) ? CALLS_THIS_CODE : CALLS_OTHER_CODE;
}

static enum verdict judge(struct target *target, uintptr_t slot, uintptr_t address, bool is_likely)
{
    uint64_t word;

    return target_read(target, slot, &word) ? judge_word(target, word, address, is_likely)
                                            : NO_RETURN_ADDRESS;
}

static struct scan sure(struct rule rule)
{
    return (struct scan){.rule = rule};
}

/* Whether a return address in this slot belongs to the frame that the frame pointer is in. */
static bool is_in_frame(struct target *target, uintptr_t slot, uintptr_t fp)
{
    struct module module;
    struct rule rule;
    uint64_t pc;

    if (!target_read(target, slot, &pc) || !target_find_module(target, pc, &module) ||
        !rule_lookup(&module, pc, false, &rule))
        return false;
    if (rule.kind != RULE_NONE && rule.base == REGISTER_SP)
        return slot + (uintptr_t)rule.offset * WORD_BYTES == fp + WORD_BYTES;
    return judge(target, fp + WORD_BYTES, pc - 1, false) >= MAY_CALL_THIS_CODE;
}

bool scan_refutes(struct target *target, uintptr_t slot, uintptr_t address)
{
    return judge(target, slot, address, true) <= CALLS_OTHER_CODE;
}

/* With a link register, no word on the stack shows where a frame ends, so no search helps. */
static struct scan choose_link_or_frame(struct target *target, const struct registers *registers,
                                        bool interrupted, enum verdict by_fp)
{
    const uintptr_t address = registers->value[REGISTER_PC] - !interrupted;

    if (interrupted && registers->known & REGISTER_BIT(REGISTER_LINK) &&
        judge_word(target, registers->value[REGISTER_LINK], address, true) == CALLS_THIS_CODE)
        return sure(rule_of_entry());
    return by_fp == NO_RETURN_ADDRESS
               ? (struct scan){.rule.kind = RULE_NONE}
               : (struct scan){rule_of_frame_pointer(), interrupted || by_fp == CALLS_OTHER_CODE};
}

struct scan scan_for_caller(struct target *target, const struct registers *registers,
                            bool interrupted)
{
    const uintptr_t address = registers->value[REGISTER_PC] - !interrupted;
    const uintptr_t sp = registers->value[REGISTER_SP], fp = registers->value[REGISTER_FP];
    const enum verdict by_fp = registers->known & REGISTER_BIT(REGISTER_FP)
                                   ? judge(target, fp + WORD_BYTES, address, true)
                                   : NO_RETURN_ADDRESS;
    const bool is_fp_near = by_fp != NO_RETURN_ADDRESS && fp - sp < MAX_BYTES_UP;
    bool may_skip = !is_fp_near || by_fp == CALLS_OTHER_CODE;

    if (by_fp == CALLS_THIS_CODE)
        return sure(rule_of_frame_pointer());
    if (HAS_LINK_REGISTER)
        return choose_link_or_frame(target, registers, interrupted, by_fp);

    /* Code that keeps no frame pointer, and has switched stacks, left its return address below the
     * frame of its caller. */
    if (by_fp != NO_RETURN_ADDRESS && !is_fp_near) {
        for (int offset = -WORD_BYTES; offset > -MAX_BYTES_DOWN; offset -= WORD_BYTES) {
            const uintptr_t slot = fp + (uintptr_t)offset;
            if (judge(target, slot, address, false) == CALLS_THIS_CODE &&
                is_in_frame(target, slot, fp))
                return sure(rule_of_slot(REGISTER_FP, offset, SAVED_UNCHANGED));
        }
    }
    for (int offset = 0; offset < (is_fp_near ? (int)(fp - sp) : MAX_BYTES_UP);
         offset += WORD_BYTES) {
        const bool is_top = offset == 0 && interrupted;
        const enum verdict verdict = judge(target, sp + (uintptr_t)offset, address, is_top);
        if (verdict == CALLS_THIS_CODE || (is_top && verdict != NO_RETURN_ADDRESS))
            return sure(
                rule_of_slot(REGISTER_SP, offset, is_top ? SAVED_UNCHANGED : SAVED_NOWHERE));
        may_skip |= verdict == MAY_CALL_THIS_CODE;
    }
    return by_fp == NO_RETURN_ADDRESS ? sure((struct rule){.kind = RULE_NONE})
                                      : (struct scan){rule_of_frame_pointer(), may_skip};
}
