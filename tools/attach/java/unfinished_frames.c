#include "attach/java/unfinished_frames.h"

#include "attach/java/machine.h"
#include "attach/stacks/walk.h"
#include "signal/unwind/rules/read_ahead.h"

enum {
    MOST_PROLOGUE_INSTRUCTIONS = 64,
    MOST_EPILOGUE_INSTRUCTIONS = 5,
    /* Further up, the frame pointer is some outer method's, and would skip those in between. */
    MOST_STUB_FRAME_BYTES = 256,
};

static struct code live_code(void)
{
    return (struct code){.target = walk_live_code()};
}

/* The caller of code that has not touched the stack. */
static struct position caller_of_leaf(const struct registers *registers)
{
    const struct position at = position_of(registers);

    return HAS_LINK_REGISTER
               ? (struct position){arch_plain_address(registers->value[REGISTER_LINK]), at.sp,
                                   at.fp}
               : (struct position){slot_of(at.sp, 0), at.sp + WORD_BYTES, at.fp};
}

/* What is left of the prologue says how much of the frame is still to be made. */
static struct position caller_from_prologue(struct blob blob, const struct registers *registers)
{
    const struct position at = position_of(registers);
    const uintptr_t end = at.pc - blob.offset + (uintptr_t)blob.frame_complete;
    uintptr_t sp = at.sp, pc = at.pc;
    bool has_saved = true;

    for (int i = 0; i < MOST_PROLOGUE_INSTRUCTIONS && pc && pc < end; i++) {
        const struct instruction instruction = code_decode(live_code(), pc);
        for (unsigned j = 0; j < instruction.effect_count; j++) {
            const struct effect effect = instruction.effects[j];
            if (effect.kind == EFFECT_SET && effect.value == REGISTER_SP &&
                effect.base == REGISTER_SP)
                sp += (uintptr_t)(intptr_t)effect.offset;
            has_saved &= !(effect.kind == EFFECT_STORE && effect.value == REGISTER_FP);
        }
        pc = instruction.next;
    }
    struct position caller = position_above(sp + blob.frame_bytes);
    if (!has_saved)
        caller = (struct position){HAS_LINK_REGISTER ? caller_of_leaf(registers).pc : caller.pc,
                                   caller.sp, at.fp};
    return caller;
}

static bool is_about_to_return(uintptr_t pc)
{
    for (int i = 0; i < MOST_EPILOGUE_INSTRUCTIONS; i++) {
        const struct instruction instruction = code_decode(live_code(), pc);
        if (instruction.flow != FLOW_ON && instruction.flow != FLOW_BRANCH)
            return instruction.flow == FLOW_RETURN;
        pc = instruction.next;
    }
    return false;
}

/* Gives how many it has found: one or none. */
static size_t caller_by_reading_ahead(const struct registers *registers, bool is_interrupted,
                                      struct position *caller)
{
    const struct position at = position_of(registers);
    const struct rule rule = read_ahead(live_code(), at.pc, is_interrupted);

    if (rule.kind != RULE_GUESS || rule.indirect || !(registers->known & REGISTER_BIT(rule.base)))
        return 0;
    const uintptr_t base = registers->value[rule.base];
    const uintptr_t sp = base + (uintptr_t)(intptr_t)rule.offset * WORD_BYTES;
    *caller = (struct position){
        rule.return_in_register
            ? caller_of_leaf(registers).pc
            : arch_plain_address(slot_of(rule.pc_place == SAVED_BY_CFA ? sp : base, rule.pc_slot)),
        sp,
        rule.fp_place == SAVED_BY_CFA    ? slot_of(sp, rule.fp_slot)
        : rule.fp_place == SAVED_BY_BASE ? slot_of(base, rule.fp_slot)
                                         : at.fp};
    return 1;
}

/* The interpreter, and the adapters between it and compiled code, take the return address off the
 * stack, make room for arguments, and put it back. */
static size_t callers_past_arguments(const struct registers *registers, struct position *callers)
{
    const uintptr_t sp = registers->value[CALLER_SP_REGISTER], fp = registers->value[REGISTER_FP];

    callers[0] = (struct position){registers->value[RETURN_REGISTER], sp, fp};
    callers[1] = (struct position){caller_of_leaf(registers).pc, sp, fp};
    return 2;
}

size_t callers_of_blob(struct blob blob, const struct registers *registers, bool is_interrupted,
                       struct position callers[static MOST_CALLERS])
{
    const struct position at = position_of(registers);
    size_t count = 0;

    if (is_interrupted && hotspot_text_is(blob.name, "I2C/C2I adapters")) {
        callers[count++] = caller_of_leaf(registers);
        return count + callers_past_arguments(registers, &callers[count]);
    }
    if (blob.is_method && (int64_t)blob.offset < blob.frame_complete) {
        callers[count++] = caller_from_prologue(blob, registers);
        return count;
    }
    if (blob.frame_bytes > 0 && (!is_interrupted || (blob.is_method && !is_about_to_return(at.pc))))
        callers[count++] = position_above(at.sp + blob.frame_bytes);
    count += caller_by_reading_ahead(registers, is_interrupted, &callers[count]);
    if (is_interrupted)
        callers[count++] = caller_of_leaf(registers);
    if (!blob.is_method && at.fp - at.sp < MOST_STUB_FRAME_BYTES)
        callers[count++] = position_above(at.fp + 2 * WORD_BYTES);
    if (is_interrupted && !blob.is_method && blob.frame_bytes > 0)
        callers[count++] = position_above(at.sp + blob.frame_bytes);
    return count;
}

size_t callers_of_interpreter(const struct registers *registers,
                              struct position callers[static MOST_CALLERS])
{
    const struct position at = position_of(registers);
    const uintptr_t sp = registers->value[CALLER_SP_REGISTER];
    size_t count = 0;

    if (at.fp - at.sp < (uintptr_t)-BYTECODE_SLOT * WORD_BYTES) {
        callers[count] = position_above(at.fp + 2 * WORD_BYTES);
        callers[count++].sp = at.sp < at.fp ? slot_of(at.fp, CALLER_SP_SLOT) : sp;
    }
    return count + callers_past_arguments(registers, &callers[count]);
}
