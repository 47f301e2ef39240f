/* Linux has no Syscall User Dispatch on aarch64, so no call is ever trapped. */
#include "arch/dispatch.h"

uintptr_t arch_find_call_instruction(const uint8_t *code, size_t size)
{
    (void)code, (void)size;
    return 0;
}

_Noreturn void arch_return_from_signal(ucontext_t *context, uintptr_t instruction)
{
    (void)context, (void)instruction;
    __builtin_trap();
}

bool arch_trapped_call_is_native(const siginfo_t *info)
{
    (void)info;
    return false;
}

void arch_set_call_result(ucontext_t *context, long result)
{
    context->uc_mcontext.regs[0] = (uint64_t)result;
}

void arch_rewind_call(ucontext_t *context)
{
    context->uc_mcontext.pc -= INSTRUCTION_BYTES;
}

bool arch_call_ends_function(const ucontext_t *context)
{
    (void)context;
    return false;
}

void arch_carry_call(ucontext_t *context, void (*afterwards)(void))
{
    (void)context, (void)afterwards;
    __builtin_trap();
}

bool arch_call_is_carried(const ucontext_t *context)
{
    (void)context;
    return false;
}

long arch_carried_call(const ucontext_t *context)
{
    (void)context;
    return -1;
}
