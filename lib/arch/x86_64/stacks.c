/* Switching stacks, and moving the kernel's signal frame. */
#include "arch/arch.h"

__attribute__((naked, noinline)) void
arch_call_on_stack(__attribute__((unused)) void *argument,
                   __attribute__((unused)) void (*function)(void *),
                   __attribute__((unused)) uintptr_t top)
{
    __asm__("push %rbp\n .cfi_adjust_cfa_offset 8\n .cfi_offset %rbp, -16\n"
            "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
            "mov %rdx, %rsp\n call *%rsi\n"
            "leave\n .cfi_def_cfa %rsp, 8\n ret");
}

__attribute__((naked, noinline)) void
arch_save_registers(__attribute__((unused)) struct registers *registers)
{
    __asm__("mov %rbx, 3*8(%rdi)\n mov %rbp, 6*8(%rdi)\n"
            ".irp number, 12, 13, 14, 15\n mov %r\\number, \\number*8(%rdi)\n .endr\n"
            "lea 8(%rsp), %rax\n mov %rax, 7*8(%rdi)\n"
            "mov (%rsp), %rax\n mov %rax, 16*8(%rdi)\n ret");
}

/* The kernel's signal frame starts with the handler's return address, just below the context. */
uintptr_t arch_signal_frame(const ucontext_t *context)
{
    return (uintptr_t)context - WORD_BYTES;
}

HOT bool arch_called_by_kernel(const void *frame_address, const ucontext_t *context)
{
    return (uintptr_t)frame_address + WORD_BYTES == arch_signal_frame(context);
}

_Noreturn void arch_deliver_at(uintptr_t new_end, uintptr_t end, int number, siginfo_t *info,
                               ucontext_t *context, signal_handler *handler, uint64_t mask)
{
    const uintptr_t shift = new_end - end, frame = arch_signal_frame(context);

    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (fpregset_t)((uintptr_t)context->uc_mcontext.fpregs + shift);
    arch_copy((void *)(frame + shift), (const void *)frame, end - frame);

    register long saved_number __asm__("r12") = number;
    register uintptr_t saved_info __asm__("r13") = (uintptr_t)info + shift;
    register uintptr_t saved_handler __asm__("r14") = (uintptr_t)handler;
    register long mask_size __asm__("r10") = sizeof mask;
    __asm__ volatile("mov %%rsi, %%rsp\n .cfi_remember_state\n .cfi_def_cfa %%rsp, 8\n"
                     "mov %%rcx, -8(%%rsp)\n lea -8(%%rsp), %%rsi\n syscall\n"
                     "mov %%r12, %%rdi\n mov %%r13, %%rsi\n lea 8(%%rsp), %%rdx\n"
                     "jmp *%%r14\n .cfi_restore_state"
                     :
                     : "a"(SYS_rt_sigprocmask), "D"(SIG_SETMASK), "S"(frame + shift), "d"(0),
                       "c"(mask), "r"(mask_size), "r"(saved_number), "r"(saved_info),
                       "r"(saved_handler)
                     : "memory");
    __builtin_unreachable();
}
