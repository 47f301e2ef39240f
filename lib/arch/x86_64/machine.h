/* The part of arch.h that is constant or inline on x86-64. */
#ifndef ARCH_X86_64_MACHINE_H
#define ARCH_X86_64_MACHINE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define ELF_MACHINE EM_X86_64
#define LIBUNWIND_SONAME "libunwind-x86_64.so.8"
#define LIBUNWIND_PREFIX "_Ux86_64_"

/* glibc's versions of the wrapped calls that it has changed. Leave out an old one that never was.
 */
#define OLDEST_GLIBC "GLIBC_2.2.5"
#define OLD_PTHREAD_KILL "GLIBC_2.2.5"
#define OLD_QUICK_EXIT "GLIBC_2.10"
#define OLD_POSIX_SPAWN "GLIBC_2.2.5"
#define NEW_POSIX_SPAWN "GLIBC_2.15"
#define NEW_CONDITIONS "GLIBC_2.3.2"

enum {
    PAGE_BYTES = 4096,
    WORD_BYTES = 8,
    RED_ZONE_BYTES = 128, /* below the stack pointer, yet in use */
    SIGNAL_GAP_BYTES = RED_ZONE_BYTES,
    SIGNAL_FRAME_ALIGNMENT = 64,
    SIGNAL_CONTEXT_OFFSET = 0, /* from the stack pointer that a handler returns with */
    KERNEL_MINSIGSTKSZ = 2048,
    LIBC_SETS_RESTORER = true, /* whether sigaction adds SA_RESTORER to every action */
};

/* DWARF's numbers. The lazy symbol resolver keeps its frame in the spare register, RBX. */
enum { REGISTER_SPARE = 3, REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT };

/* A call pushes its return address, so that lies at the very top of the callee's frame. */
enum { HAS_LINK_REGISTER = false, REGISTER_LINK = REGISTER_PC };

/* V8 passes a function in RDI and its context in RSI, and ends a frame with these four bytes:
 * "mov rsp, rbp; pop rbp". */
enum { V8_FUNCTION_REGISTER = 5, V8_CONTEXT_REGISTER = 4 };
#define V8_LEAVES_FRAME UINT32_C(0x5de58b48)

/* Where a register is kept in a ucontext_t. */
static inline size_t arch_context_offset(unsigned number)
{
    static const uint8_t slots[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

    return offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(greg_t);
}

static inline size_t arch_page_bytes(void)
{
    return PAGE_BYTES;
}

/* What a thread's stack surely has below glibc's descriptor, which is smaller than a page. */
static inline size_t arch_stack_below_descriptor(size_t stack_size)
{
    return stack_size - PAGE_BYTES;
}

/* Where glibc's thread descriptor has the head of its list of robust mutexes. */
enum { ROBUST_LIST_OFFSET = 0x2e0 };

/* For recording from outside: the registers to ask perf events for, and where each is among them.
 */
#define PERF_REGISTERS UINT64_C(0xff03ff)

static inline unsigned arch_perf_slot(unsigned number)
{
    static const uint8_t slots[REGISTER_COUNT] = {0,  3,  2,  1,  4,  5,  6,  7, 10,
                                                  11, 12, 13, 14, 15, 16, 17, 8};

    return slots[number];
}

/* See arch_returns_from_fault. */
static inline bool arch_perf_shows_fault(const uint64_t *registers)
{
    return registers[9] & 1 << 16;
}

static inline uint64_t arch_plain_address(uint64_t address)
{
    return address;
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

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* Valgrind answers a request that is made with these instructions, which otherwise do nothing. */
static inline uint64_t arch_ask_valgrind(uint64_t request, uint64_t first, uint64_t second)
{
    const uint64_t words[6] = {request, first, second};
    uint64_t answer = 0;

    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
    return answer;
}

/* What a relocation adds to the address of its symbol. A linker that marks the PLT keeps an offset
 * of its own in a jump slot's addend. Gives false for a type that needs more than that. */
static inline bool arch_relocation(const Elf64_Rela *entry, int64_t *addend)
{
    const uint64_t type = ELF64_R_TYPE(entry->r_info);
    const bool is_slot = type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT;

    *addend = is_slot ? 0 : entry->r_addend;
    /* The thread-local ones get a wrong value, which is never used. */
    return is_slot || type == R_X86_64_RELATIVE || type == R_X86_64_64 ||
           type == R_X86_64_DTPMOD64 || type == R_X86_64_DTPOFF64 || type == R_X86_64_TPOFF64 ||
           type == R_X86_64_TLSDESC;
}

#endif
