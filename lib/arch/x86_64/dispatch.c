/* Making a trapped system call. The instruction clobbers RCX and R11, so those two are free. */
#include "arch/dispatch.h"

#include <linux/audit.h>

enum { CALL_BYTES = 2, RETURN = 0xc3, X32_CALL = 1 << 30 };

static __attribute__((used)) void (*after_call)(void);

extern NOT_EXPORTED const uint8_t carry[], carry_tail[], carried_call[];

/* `carry` calls the code at R11, which is `syscall; ret`, and in the end jumps to RCX. It leaves
 * the red zone alone, and one word more for a return address that arch_carry_call has popped. */
__asm__(".pushsection .text\n"
        "carry: .cfi_startproc\n .cfi_def_cfa %rsp, 0\n .cfi_register %rip, %rcx\n"
        "lea -136(%rsp), %rsp\n .cfi_def_cfa_offset 136\n"
        "push %rcx\n .cfi_def_cfa_offset 144\n .cfi_offset %rip, -144\n"
        "push %rax\n .cfi_def_cfa_offset 152\n"
        "call *%r11\n"
        "carry_tail:\n"
        "push %rbp\n .cfi_def_cfa_offset 160\n .cfi_offset %rbp, -160\n"
        "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
        "pushfq\n"
        ".irp saved, rax, rdi, rsi, rdx, r8, r9, r10\n push %\\saved\n .endr\n"
        "and $-16, %rsp\n cld\n call *after_call(%rip)\n lea -64(%rbp), %rsp\n"
        ".irp saved, r10, r9, r8, rdx, rsi, rdi, rax\n pop %\\saved\n .endr\n"
        "popfq\n"
        "pop %rbp\n .cfi_def_cfa %rsp, 152\n .cfi_restore %rbp\n"
        "mov 8(%rsp), %rcx\n .cfi_register %rip, %rcx\n"
        "lea 152(%rsp), %rsp\n .cfi_def_cfa_offset 0\n"
        "jmp *%rcx\n .cfi_endproc\n"
        "carried_call: .cfi_startproc\n syscall\n ret\n .cfi_endproc\n"
        ".popsection");

uintptr_t arch_find_call_instruction(const uint8_t *code, size_t size)
{
    for (size_t at = 0; at + CALL_BYTES <= size; at++) {
        if (code[at] == 0x0f && code[at + 1] == 0x05)
            return (uintptr_t)&code[at];
    }
    return 0;
}

HOT _Noreturn void arch_return_from_signal(ucontext_t *context, uintptr_t instruction)
{
    __asm__ volatile("mov %0, %%rsp\n jmp *%1"
                     :
                     : "r"(context), "r"(instruction), "a"(SYS_rt_sigreturn)
                     : "memory");
    __builtin_unreachable();
}

bool arch_trapped_call_is_native(const siginfo_t *info)
{
    return info->si_arch == AUDIT_ARCH_X86_64 && !(info->si_syscall & X32_CALL);
}

void arch_set_call_result(ucontext_t *context, long result)
{
    context->uc_mcontext.gregs[REG_RAX] = result;
}

/* With its end left in RCX, it would pass for a call that the kernel is restarting. */
void arch_rewind_call(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_RIP] -= CALL_BYTES;
    context->uc_mcontext.gregs[REG_RCX] = 0;
}

bool arch_call_ends_function(const ucontext_t *context)
{
    return *(const uint8_t *)context->uc_mcontext.gregs[REG_RIP] == RETURN;
}

static const greg_t *stack_of(const ucontext_t *context)
{
    return (const greg_t *)context->uc_mcontext.gregs[REG_RSP];
}

/* A call that ends its function is made where it stands. From 2.41, glibc cancels a blocked thread
 * only if it finds it at such an instruction of its own. */
void arch_carry_call(ucontext_t *context, void (*afterwards)(void))
{
    greg_t *const saved = context->uc_mcontext.gregs;

    after_call = afterwards;
    if (arch_call_ends_function(context)) {
        saved[REG_R11] = saved[REG_RIP] - CALL_BYTES;
        saved[REG_RCX] = *stack_of(context);
        saved[REG_RSP] += WORD_BYTES;
    } else {
        saved[REG_R11] = (greg_t)carried_call;
        saved[REG_RCX] = saved[REG_RIP];
    }
    saved[REG_RIP] = (greg_t)carry;
}

bool arch_call_is_carried(const ucontext_t *context)
{
    return arch_call_ends_function(context) && *stack_of(context) == (greg_t)carry_tail;
}

long arch_carried_call(const ucontext_t *context)
{
    const greg_t pc = context->uc_mcontext.gregs[REG_RIP];

    return pc == (greg_t)carried_call + CALL_BYTES ? stack_of(context)[1] : -1;
}
