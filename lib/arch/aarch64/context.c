/* What a signal has interrupted. The registers keep no trace of it, so the instructions tell. */
#include <errno.h>
#include <linux/futex.h>

#include "arch/arch.h"
#include "format/hash.h"

#define SVC UINT32_C(0xd4000001)

/* 0 if it cannot be read: the program may have jumped anywhere. */
static uint32_t instruction_at(uint64_t address)
{
    uint32_t nobody_waits = 0;
    const long result = arch_syscall(SYS_futex, (long)address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0,
                                     (long)&nobody_waits, 0);

    return result == 0 || result == -EAGAIN ? *(const volatile uint32_t *)address : 0;
}

HOT bool arch_returns_from_call(const ucontext_t *context)
{
    return instruction_at(context->uc_mcontext.pc - INSTRUCTION_BYTES) == SVC;
}

HOT uint64_t arch_fingerprint(const ucontext_t *context)
{
    uint64_t sum = 0;

    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        sum = sum * GOLDEN_RATIO + *arch_register(context, number);
    return arch_returns_from_call(context) ? 0 : sum;
}

/* The kernel goes back to a load, a store or a `dc zva`, and not from a system call. */
HOT bool arch_returns_from_fault(const ucontext_t *context)
{
    const uint32_t next = instruction_at(context->uc_mcontext.pc);

    return ((next & 0x0a000000) == 0x08000000 || (next & ~0x1fu) == 0xd50b7420) &&
           !arch_returns_from_call(context);
}

bool arch_is_amid_block_copy(const ucontext_t *context)
{
    (void)context;
    return false;
}

uint64_t arch_call_argument(const ucontext_t *context, unsigned index)
{
    return context->uc_mcontext.regs[index];
}

/* A call that is about to be made for the first time looks the same. */
HOT long arch_restarting_call(const ucontext_t *context)
{
    return instruction_at(context->uc_mcontext.pc) == SVC ? (long)context->uc_mcontext.regs[8] : -1;
}

void arch_fail_restarting_call(ucontext_t *context, int error)
{
    context->uc_mcontext.pc += INSTRUCTION_BYTES;
    context->uc_mcontext.regs[0] = -(unsigned long long)error;
}

HOT bool arch_call_has_failed(const ucontext_t *context, int error)
{
    return context->uc_mcontext.regs[0] == (uint64_t)-error && arch_returns_from_call(context);
}

/* The result has overwritten the first argument, so no call can be made again. */
long arch_failed_call(const ucontext_t *context, int error)
{
    (void)context, (void)error;
    return -1;
}

void arch_repeat_failed_call(ucontext_t *context, long number)
{
    (void)context, (void)number;
}
