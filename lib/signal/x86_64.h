/* All that the library knows of the processor: registers, system calls, the kernel's signal frame
 * and a few instruction patterns. Everything here is signal-safe. */
#ifndef SIGNAL_X86_64_H
#define SIGNAL_X86_64_H

#include <elf.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

#ifndef __x86_64__
#error "sampler supports x86-64 only"
#endif

#define ELF_MACHINE EM_X86_64
#define LIBUNWIND_SONAME "libunwind-x86_64.so.8"
#define LIBUNWIND_PREFIX "_Ux86_64_"

enum {
    PAGE_BYTES = 4096,
    WORD_BYTES = 8,
    RED_ZONE_BYTES = 128, /* below the stack pointer, yet in use */
    SIGNAL_FRAME_ALIGNMENT = 64,
};

/* DWARF's numbers. The lazy symbol resolver keeps its frame in the spare register, RBX. */
enum { REGISTER_SPARE = 3, REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT };

struct registers {
    uint64_t value[REGISTER_COUNT];
    uint32_t known; /* a bit for each */
};

/* Where a register is kept in a ucontext_t. */
static inline size_t arch_context_offset(unsigned number)
{
    static const uint8_t slots[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

    return __builtin_offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(greg_t);
}

static inline uint64_t *arch_register(const ucontext_t *context, unsigned number)
{
    return (uint64_t *)((uintptr_t)context + arch_context_offset(number));
}

static inline void arch_read_context(const ucontext_t *context, struct registers *registers)
{
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        registers->value[number] = *arch_register(context, number);
    registers->known = (1u << REGISTER_COUNT) - 1;
}

static inline void arch_relax(void)
{
    __builtin_ia32_pause();
}

/* Copies from the lowest address up. */
static inline void arch_copy(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void arch_fill(void *to, int byte, size_t size)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}

static inline uintptr_t page_start(uintptr_t address)
{
    return address - address % PAGE_BYTES;
}

static inline uintptr_t page_end(uintptr_t address)
{
    return page_start(address + PAGE_BYTES - 1);
}

/* Relocations -------------------------------------------------------------------------------- */

/* An address is a symbol's, or the library's own if there is none, plus the addend. */
enum relocation { RELOCATION_UNKNOWN, RELOCATION_ADDRESS, RELOCATION_THREAD_LOCAL };

static inline enum relocation arch_relocation(uint64_t type)
{
    if (type == R_X86_64_RELATIVE || type == R_X86_64_64 || type == R_X86_64_GLOB_DAT ||
        type == R_X86_64_JUMP_SLOT)
        return RELOCATION_ADDRESS;
    if (type == R_X86_64_DTPMOD64 || type == R_X86_64_DTPOFF64 || type == R_X86_64_TPOFF64 ||
        type == R_X86_64_TLSDESC)
        return RELOCATION_THREAD_LOCAL;
    return RELOCATION_UNKNOWN;
}

/* System calls ------------------------------------------------------------------------------- */

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* The register that holds a system call's argument, counted from 0. */
static inline unsigned arch_argument_register(unsigned index)
{
    static const uint8_t numbers[] = {5, 4, 1, 10, 8, 9};

    return numbers[index];
}

/* The call that the kernel has wound back, to be made again after this handler, or -1. The
 * instruction leaves its own end in RCX and the flags in R11, which shows that it has run. */
static inline long arch_restarting_call(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;

    return saved[REG_RCX] == saved[REG_RIP] + 2 && saved[REG_R11] == saved[REG_EFL] ? saved[REG_RAX]
                                                                                    : -1;
}

/* Two contexts with one fingerprint almost surely have none of the program's work between them.
 * The end of a system call has none, which is 0: a loop returns there with the same registers. */
static inline uint64_t arch_fingerprint(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    uint64_t sum = 0;

    for (int slot = 0; slot <= REG_RIP; slot++)
        sum = sum * 0x9e3779b97f4a7c15 + (uint64_t)saved[slot];
    return saved[REG_RCX] == saved[REG_RIP] ? 0 : sum;
}

/* The processor sets the resume flag as it saves the state for a fault. A system call clears it. */
static inline bool arch_returns_from_fault(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_EFL] & 1 << 16;
}

static inline void arch_fail_restarting_call(ucontext_t *context, int error)
{
    context->uc_mcontext.gregs[REG_RIP] += 2;
    context->uc_mcontext.gregs[REG_RAX] = -error;
}

/* The call that has just failed with `error`, or -1. The kernel has overwritten the number, so it
 * is known only where `mov $number, %eax` comes right before, as it does in glibc. */
static inline long arch_failed_call(const ucontext_t *context, int error)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    const uint8_t *end = (const uint8_t *)saved[REG_RIP];

    if (saved[REG_RAX] != -error || saved[REG_RCX] != saved[REG_RIP] ||
        saved[REG_RIP] % PAGE_BYTES < 7)
        return -1;
    return end[-7] == 0xb8 && memcmp(end - 4, "\0\0\x0f\x05", 4) == 0 ? end[-6] | end[-5] << 8 : -1;
}

static inline void arch_repeat_failed_call(ucontext_t *context, long number)
{
    context->uc_mcontext.gregs[REG_RIP] -= 2;
    context->uc_mcontext.gregs[REG_RAX] = number;
}

/* Stacks and signal frames ------------------------------------------------------------------- */

/* Calls function(argument) with the stack pointer at `top`, which is aligned to 16 bytes. */
static __attribute__((naked, noinline, unused)) void
arch_call_on_stack(__attribute__((unused)) void *argument,
                   __attribute__((unused)) void (*function)(void *),
                   __attribute__((unused)) uintptr_t top)
{
    __asm__("push %rbp\n .cfi_adjust_cfa_offset 8\n .cfi_offset %rbp, -16\n"
            "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
            "mov %rdx, %rsp\n call *%rsi\n"
            "leave\n .cfi_def_cfa %rsp, 8\n ret");
}

/* The kernel's signal frame starts with the handler's return address, just below the context. */
static inline uintptr_t arch_signal_frame(const ucontext_t *context)
{
    return (uintptr_t)context - WORD_BYTES;
}

/* Whether the function whose __builtin_frame_address(0) this is was called by the kernel. */
static inline bool arch_called_by_kernel(const void *frame_address, const ucontext_t *context)
{
    return (uintptr_t)frame_address + WORD_BYTES == arch_signal_frame(context);
}

/* Copies the signal frame, which ends at `end`, so that it ends at `new_end`, and starts the
 * handler there under `mask`, just as the kernel would have. Both ends have the frame's alignment.
 */
static inline _Noreturn void arch_deliver_at(uintptr_t new_end, uintptr_t end, int number,
                                             siginfo_t *info, ucontext_t *context,
                                             void (*handler)(int, siginfo_t *, void *),
                                             uint64_t mask)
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

/* Instructions ------------------------------------------------------------------------------- */

/* For code with no unwind data: how far above the stack pointer the return address is, where the
 * instructions give that away, else -1. `before` and `after` are the eight bytes on each side of
 * the program counter. */
static inline int arch_return_address_offset(uint64_t before, uint64_t after, bool interrupted)
{
    /* "add $8, %rsp; ret": the end of a CPython trampoline */
    if ((after & 0xffffffffff) == 0xc308c48348)
        return WORD_BYTES;
    if (!interrupted)
        return -1;
    /* "ret", "push %rbp; mov %rsp, %rbp", or the far side of the system call in glibc's clone */
    if ((after & 0xff) == 0xc3 || (uint32_t)after == 0xe5894855 ||
        (before >> 48 == 0x050f && (after & 0xffffff) == 0xc08548))
        return 0;
    /* between that push and that move */
    return before >> 56 == 0x55 && (after & 0xffffff) == 0xe58948 ? WORD_BYTES : -1;
}

enum call_kind { NO_CALL, CALL_ELSEWHERE, CALL_TO_FUNCTION };

/* Whether a call ends at this address. The eight bytes before it must be readable. */
static inline enum call_kind arch_call_before(uintptr_t address, uintptr_t function)
{
    const uint8_t *end = (const uint8_t *)address;
    int32_t distance;

    memcpy(&distance, end - sizeof distance, sizeof distance);
    if (end[-5] == 0xe8)
        return address + (uintptr_t)distance == function ? CALL_TO_FUNCTION : CALL_ELSEWHERE;
    for (int length = 2; length <= 7; length++) { /* through a register or memory: FF /2 */
        if (end[-length] == 0xff && (end[1 - length] & 0x38) == 0x10)
            return CALL_ELSEWHERE;
    }
    return NO_CALL;
}

/* What a prologue takes from the stack pointer. With stack probes it goes a page at a time. */
static inline size_t arch_room_for_locals(const uint8_t *code, size_t size)
{
    size_t room = 0;

    for (size_t at = 0; at + 4 <= size; at++) {
        uint32_t amount = 0;
        if (memcmp(code + at, "\x48\x83\xec", 3) == 0 && code[at + 3] < 0x80)
            amount = code[at + 3];
        else if (memcmp(code + at, "\x48\x83\xc4\x80", 4) == 0) /* add $-128 */
            amount = 128;
        else if (memcmp(code + at, "\x48\x81\xec", 3) == 0 && at + 7 <= size)
            memcpy(&amount, code + at + 3, sizeof amount);
        room += amount;
        if (amount != 0 && amount != PAGE_BYTES)
            break;
    }
    return room;
}

#endif
