/* What a signal has interrupted, as the saved registers show it. */
#include "arch/dispatch.h"
#include "format/hash.h"

HOT uint64_t arch_fingerprint(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    uint64_t sum = 0;

    for (int slot = 0; slot <= REG_RIP; slot++)
        sum = sum * GOLDEN_RATIO + (uint64_t)saved[slot];
    return arch_returns_from_call(context) ? 0 : sum;
}

HOT bool arch_returns_from_call(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}

/* The processor sets the resume flag as it saves the state for a fault. A system call clears it. */
HOT bool arch_returns_from_fault(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_EFL] & 1 << 16;
}

/* `rep movs` or `rep stos`, which faults only as it comes to a new page. */
bool arch_is_amid_block_copy(const ucontext_t *context)
{
    enum { REP = 0xf3, WIDE = 0x48, MOVS = 0xa4, STOS = 0xaa, NEAR_BYTES = 128 };
    const greg_t *saved = context->uc_mcontext.gregs;
    const uint8_t *const code = (const uint8_t *)saved[REG_RIP];

    if (code[0] != REP)
        return false;
    const int operation = code[code[1] == WIDE ? 2 : 1] & ~1;
    const bool writes_new_page = (saved[REG_RDI] + NEAR_BYTES) % PAGE_BYTES < 2 * NEAR_BYTES;
    const bool reads_new_page = (saved[REG_RSI] + NEAR_BYTES) % PAGE_BYTES < 2 * NEAR_BYTES;
    return !writes_new_page && (operation == STOS || (operation == MOVS && !reads_new_page));
}

uint64_t arch_call_argument(const ucontext_t *context, unsigned index)
{
    static const uint8_t slots[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};

    return (uint64_t)context->uc_mcontext.gregs[slots[index]];
}

/* The instruction leaves its own end in RCX and the flags in R11, which shows that it has run. */
HOT long arch_restarting_call(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;

    return saved[REG_RCX] == saved[REG_RIP] + 2 && saved[REG_R11] == saved[REG_EFL] ? saved[REG_RAX]
                                                                                    : -1;
}

void arch_fail_restarting_call(ucontext_t *context, int error)
{
    context->uc_mcontext.gregs[REG_RIP] += 2;
    context->uc_mcontext.gregs[REG_RAX] = -error;
}

HOT bool arch_call_has_failed(const ucontext_t *context, int error)
{
    const greg_t *saved = context->uc_mcontext.gregs;

    return saved[REG_RAX] == -error && arch_returns_from_call(context);
}

/* The kernel has overwritten the number, so it is known only where `mov $number, %eax` comes right
 * before, as it does in most inline calls. */
long arch_failed_call(const ucontext_t *context, int error)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    const uint8_t *end = (const uint8_t *)saved[REG_RIP];

    if (!arch_call_has_failed(context, error))
        return -1;
    if (arch_carried_call(context) >= 0 || saved[REG_RIP] % PAGE_BYTES < 7)
        return arch_carried_call(context);
    const uint64_t keys = arch_open_protection_keys();
    const long number =
        end[-7] == 0xb8 && memcmp(end - 4, "\0\0\x0f\x05", 4) == 0 ? end[-6] | end[-5] << 8 : -1;
    arch_restore_protection_keys(keys);
    return number;
}

void arch_repeat_failed_call(ucontext_t *context, long number)
{
    context->uc_mcontext.gregs[REG_RIP] -= 2;
    context->uc_mcontext.gregs[REG_RAX] = number;
}
