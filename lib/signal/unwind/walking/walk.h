/* One walk in progress, and its checked moves along the stack. Signal-safe. */
#ifndef UNWIND_WALK_H
#define UNWIND_WALK_H

#include "signal/unwind/rules/rule.h"
#include "signal/unwind/target.h"

struct walk {
    struct registers registers;
    struct target *target;
    struct address_range live; /* the part of the thread's own stack in use; empty while off it */
    bool interrupted;          /* the PC is an instruction to come, not a return address */
    bool guessed;              /* no unwind data led to this frame */
    bool sp_is_too_low;        /* a frame pointer led here, and need not lie at its frame's top */
    bool may_have_skipped;
    bool pinned;
    uint64_t *stack_pointers; /* of each frame, or NULL */
    unsigned stack_changes;
    unsigned full_steps_left; /* steps that restore every register, which only a second try has */
};

enum step {
    STEPPED,
    STUCK,
    NEEDS_ALL_REGISTERS,
    REACHED_FIRST_FRAME, /* this and the rest end a complete stack */
    REACHED_COROUTINE_BASE,
    REACHED_GOROUTINE_BASE,
    PASSED_COROUTINE_BASE, /* this frame was never called, and is none */
};

static inline bool is_code_address(uint64_t word)
{
    return word - PAGE_BYTES < frame_address(UINT64_MAX) - PAGE_BYTES;
}

static inline bool walk_knows(const struct walk *walk, unsigned number)
{
    return walk->registers.known & REGISTER_BIT(number);
}

static inline uintptr_t walk_sp(const struct walk *walk)
{
    return walk->registers.value[REGISTER_SP];
}

static inline bool walk_is_off_own_stack(const struct walk *walk)
{
    return walk->target->stack.high &&
           !range_holds(walk->target->stack, walk_sp(walk) - RED_ZONE_BYTES - 1);
}

/* Goes to the interrupted frame that has these registers. */
void walk_restart(struct walk *walk, const struct registers *registers);

/* Starts on the stack that the stack pointer is in. */
void walk_enter_stack(struct walk *walk);

/* Whether the caller's stack pointer is believable. If it is on another stack, enters that. */
bool walk_move_to(struct walk *walk, uintptr_t cfa, bool may_change_stack);

/* Moves the registers to the caller's frame. The return address may turn out to be anything. */
bool walk_follow(struct walk *walk, struct rule rule, bool may_change_stack);

/* Corrects a stack pointer that is too low, if the rule counts from it. False if it cannot. */
bool walk_settle_sp(struct walk *walk, struct rule rule);

/* Ends a step that has moved the registers to a return address. */
enum step walk_arrive(struct walk *walk, bool guessed);

enum step walk_follow_signal_frame(struct walk *walk);

#endif
