/* What it takes to make a system call that Syscall User Dispatch has trapped. On a processor whose
 * kernel has no such thing, the first function finds nothing and the rest are never called.
 * Signal-safe. */
#ifndef ARCH_DISPATCH_H
#define ARCH_DISPATCH_H

#include "arch/arch.h"

/* A system call instruction in this code, or 0. */
uintptr_t arch_find_call_instruction(const uint8_t *code, size_t size);

/* Returns from a signal handler to `context`, through such an instruction. */
_Noreturn void arch_return_from_signal(ucontext_t *context, uintptr_t instruction);

/* False for a call of another ABI, such as `int 0x80`. */
bool arch_trapped_call_is_native(const siginfo_t *info);

/* The rest are for the trap's context, which is just past the call. */
void arch_set_call_result(ucontext_t *context, long result);

/* Has the thread make it again, as if it had not yet come to it. */
void arch_rewind_call(ucontext_t *context);

/* The bytes below the stack pointer that carrying takes, with room for a small `afterwards`. */
enum { CARRYING_STACK_BYTES = 1024 };

/* Whether the call is the last that its function does. The next instruction must be readable. */
bool arch_call_ends_function(const ucontext_t *context);

/* These two read that instruction and, if it does end the function, the top of the stack.
 *
 * Carrying has the thread make the call once the handler has returned, under its own mask and on
 * its own stack, and then run `afterwards`, which may use no vector register. Any unwinder finds
 * its way from there. */
void arch_carry_call(ucontext_t *context, void (*afterwards)(void));
bool arch_call_is_carried(const ucontext_t *context);

/* The number of the carried call that `context` has just returned from, or -1. */
long arch_carried_call(const ucontext_t *context);

#endif
