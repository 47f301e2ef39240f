/* The part of arch.h that is constant or inline on aarch64. */
#ifndef ARCH_AARCH64_MACHINE_H
#define ARCH_AARCH64_MACHINE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <ucontext.h>

#define ELF_MACHINE EM_AARCH64
#define LIBUNWIND_SONAME "libunwind-aarch64.so.8"
#define LIBUNWIND_PREFIX "_Uaarch64_"

/* glibc's versions of the wrapped calls that it has changed. */
#define OLDEST_GLIBC "GLIBC_2.17"
#define OLD_PTHREAD_KILL "GLIBC_2.17"
#define OLD_QUICK_EXIT "GLIBC_2.17"
#define NEW_POSIX_SPAWN "GLIBC_2.17"
#define NEW_CONDITIONS "GLIBC_2.17"

/* "mov x8, #139; svc #0", to which a signal handler returns */
#define SIGRETURN_CODE UINT64_C(0xd4000001d2801168)

enum {
    PAGE_BYTES = 4096, /* the smallest: see arch_page_bytes */
    WORD_BYTES = 8,
    INSTRUCTION_BYTES = 4,
    RED_ZONE_BYTES = 128, /* none is in use, but the walker likes to be able to read that much */
    SIGNAL_GAP_BYTES = 0, /* that the kernel leaves below the stack pointer */
    SIGNAL_FRAME_ALIGNMENT = 16,
    SIGNAL_CONTEXT_OFFSET = 128, /* from the stack pointer that a handler returns with */
    KERNEL_MINSIGSTKSZ = 5120,
    LIBC_SETS_RESTORER = false, /* whether sigaction adds SA_RESTORER to every action */
};

/* libunwind's numbers, which up to SP are DWARF's. The spare register is the first that is saved.
 */
enum {
    REGISTER_SPARE = 19,
    REGISTER_FP = 29,
    REGISTER_LINK,
    REGISTER_SP,
    REGISTER_PC,
    REGISTER_COUNT
};

/* A call leaves its return address there, and the callee may save it anywhere in its frame. */
enum { HAS_LINK_REGISTER = true };

/* V8 passes a function in X1 and its context in X27, and ends a frame with "mov sp, x29". */
enum { V8_FUNCTION_REGISTER = 1, V8_CONTEXT_REGISTER = 27 };
#define V8_LEAVES_FRAME UINT32_C(0x910003bf)

/* Where a register is kept in a ucontext_t. SP and PC follow the others. */
static inline size_t arch_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uint64_t);
}

/* Where glibc's thread descriptor has the head of its list of robust mutexes. */
enum { ROBUST_LIST_OFFSET = 0xe0 };

/* For recording from outside: the registers to ask perf events for, and where each is among them.
 */
#define PERF_REGISTERS ((UINT64_C(1) << REGISTER_COUNT) - 1)

static inline unsigned arch_perf_slot(unsigned number)
{
    return number;
}

/* The registers keep no trace of one. */
static inline bool arch_perf_shows_fault(const uint64_t *registers)
{
    (void)registers;
    return false;
}

static inline size_t arch_page_bytes(void)
{
    return getauxval(AT_PAGESZ);
}

/* What a thread's stack surely has below glibc's descriptor. Above that lies the static
 * thread-local storage, whose size glibc does not tell. */
static inline size_t arch_stack_below_descriptor(size_t stack_size)
{
    return stack_size / 2;
}

/* A return address without its signature. XPACLRI does nothing on a processor that has none. */
static inline uint64_t arch_plain_address(uint64_t address)
{
    register uint64_t link __asm__("x30") = address;

    __asm__("hint #7" : "+r"(link));
    return link;
}

static inline void arch_relax(void)
{
    __asm__ volatile("yield");
}

/* Copies from the lowest address up. The empty statements keep the loops from becoming calls. */
static inline void arch_copy(void *to, const void *from, size_t size)
{
    typedef uint64_t any_word __attribute__((may_alias, aligned(1)));
    size_t done = 0;

    for (; size - done >= WORD_BYTES; done += WORD_BYTES) {
        *(any_word *)((char *)to + done) = *(const any_word *)((const char *)from + done);
        __asm__("" ::: "memory");
    }
    for (; done < size; done++) {
        ((char *)to)[done] = ((const char *)from)[done];
        __asm__("" ::: "memory");
    }
}

static inline void arch_fill(void *to, int byte, size_t size)
{
    for (size_t done = 0; done < size; done++) {
        ((char *)to)[done] = (char)byte;
        __asm__("" ::: "memory");
    }
}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    register long x8 __asm__("x8") = number;

    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
    return x0;
}

/* Valgrind answers a request that is made with these instructions, which otherwise do nothing. */
static inline uint64_t arch_ask_valgrind(uint64_t request, uint64_t first, uint64_t second)
{
    const uint64_t words[6] = {request, first, second};
    register uint64_t answer __asm__("x3") = 0;
    register const uint64_t *question __asm__("x4") = words;

    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(question)
                     : "cc", "memory");
    return answer;
}

/* What a relocation adds to the address of its symbol. Gives false for a type that needs more. */
static inline bool arch_relocation(const Elf64_Rela *entry, int64_t *addend)
{
    const uint64_t type = ELF64_R_TYPE(entry->r_info);

    *addend = entry->r_addend;
    /* The thread-local ones, at the end of this range, get a wrong value, which is never used. */
    return type == R_AARCH64_ABS64 || (type >= R_AARCH64_GLOB_DAT && type <= R_AARCH64_TLSDESC);
}

#endif
