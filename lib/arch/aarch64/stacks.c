/* Switching stacks, and moving the kernel's signal frame. */
#include "arch/arch.h"

#define FUNCTION(name, code)                                                                       \
    __asm__(".pushsection .text\n .balign 16\n .globl " #name "\n .hidden " #name "\n"             \
            ".type " #name ", %function\n" #name ":\n" code "\n .size " #name ", . - " #name "\n"  \
            ".popsection")

FUNCTION(arch_call_on_stack,
         ".cfi_startproc\n stp x29, x30, [sp, -16]!\n mov x29, sp\n"
         ".cfi_def_cfa x29, 16\n .cfi_offset x29, -16\n .cfi_offset x30, -8\n"
         "mov sp, x2\n blr x1\n mov sp, x29\n ldp x29, x30, [sp], 16\n ret\n .cfi_endproc");

FUNCTION(arch_save_registers,
         ".cfi_startproc\n .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
         "str x\\number, [x0, \\number * 8]\n .endr\n"
         "mov x1, sp\n stp x1, x30, [x0, 31 * 8]\n ret\n .cfi_endproc");

/* Sets the mask, and starts the handler on the frame that begins with `info`. It returns to the
 * same two instructions as the kernel's own, with no unwind data: unwinders know them by sight. */
_Noreturn void enter_handler(long number, uintptr_t info, uintptr_t frame_record,
                             signal_handler *handler, const uint64_t *mask);
FUNCTION(enter_handler, "mov sp, x1\n mov x29, x2\n mov x16, x3\n mov x9, x0\n adr x30, 1f\n"
                        "mov x0, 2\n mov x1, x4\n mov x2, 0\n mov x3, 8\n mov x8, 135\n svc 0\n"
                        "mov x0, x9\n mov x1, sp\n add x2, sp, 128\n br x16\n"
                        "nop\n 1: mov x8, 139\n svc 0");

_Static_assert(SIG_SETMASK == 2 && SYS_rt_sigprocmask == 135 && SYS_rt_sigreturn == 139 &&
                   SIGNAL_CONTEXT_OFFSET == 128,
               "the numbers above");

uintptr_t arch_signal_frame(const ucontext_t *context)
{
    return (uintptr_t)context - SIGNAL_CONTEXT_OFFSET;
}

HOT bool arch_called_by_kernel(const void *frame_address, const ucontext_t *context)
{
    uint64_t code;

    (void)context;
    memcpy(&code, (const void *)arch_plain_address(((const uint64_t *)frame_address)[1]),
           sizeof code);
    return code == SIGRETURN_CODE;
}

/* Wide SVE registers do not fit among the context's records, and one record points at them. */
static void move_extra_space(ucontext_t *context, uintptr_t shift)
{
    enum { EXTRA_RECORD = 0x45585401 };
    struct record {
        uint32_t magic, size;
        uint64_t address;
    } *record = (struct record *)context->uc_mcontext.__reserved;

    for (; record->magic != 0; record = (struct record *)((char *)record + record->size)) {
        if (record->magic == EXTRA_RECORD)
            record->address += shift;
    }
}

_Noreturn void arch_deliver_at(uintptr_t new_end, uintptr_t end, int number, siginfo_t *info,
                               ucontext_t *context, signal_handler *handler, uint64_t mask)
{
    const uintptr_t shift = new_end - end, frame = arch_signal_frame(context);

    move_extra_space(context, shift);
    arch_copy((void *)(frame + shift), (const void *)frame, end - frame);
    enter_handler(number, (uintptr_t)info + shift, (new_end - 2 * WORD_BYTES) & ~(uintptr_t)15,
                  handler, &mask);
}
