/* Generates, runs and unmaps code that has no unwind information and keeps data in the frame
 * pointer, as a JIT compiler does. No crash, and the results are right. */
#include "target.h"

enum { PAGE = 4096, TERMS = 500000 };

typedef uint64_t sum_function(uint64_t terms, uintptr_t frame_pointer);

#ifdef __aarch64__
static const uint32_t sum_code[] = {
    0xf81f0ffd, /*    str  x29, [sp, -16]! */
    0xaa0103fd, /*    mov  x29, x1         */
    0xaa0003e1, /*    mov  x1, x0          */
    0xd2800000, /*    mov  x0, 0           */
    0x8b010000, /* 1: add  x0, x0, x1      */
    0xf1000421, /*    subs x1, x1, 1       */
    0x54ffffc1, /*    b.ne 1b              */
    0xf84107fd, /*    ldr  x29, [sp], 16   */
    0xd65f03c0, /*    ret                  */
};
#else
static const unsigned char sum_code[] = {
    0x55,             /*    push %rbp       */
    0x48, 0x89, 0xf5, /*    mov  %rsi, %rbp */
    0x31, 0xc0,       /*    xor  %eax, %eax */
    0x48, 0x01, 0xf8, /* 1: add  %rdi, %rax */
    0x48, 0xff, 0xcf, /*    dec  %rdi       */
    0x75, 0xf8,       /*    jnz  1b         */
    0x5d,             /*    pop  %rbp       */
    0xc3,             /*    ret             */
};
#endif

BURN void burn_after_generated_code(void)
{
    spin(0.35);
}

FRAME void compile_and_run(uintptr_t frame_pointer)
{
    char *code = map_pages(PAGE, PROT_READ | PROT_WRITE);
    memcpy(code, sum_code, sizeof sum_code);
    __builtin___clear_cache(code, code + sizeof sum_code);
    CHECK(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
    CHECK(((sum_function *)code)(TERMS, frame_pointer) == (uint64_t)TERMS * (TERMS + 1) / 2);
    CHECK(munmap(code, PAGE) == 0);
}

int main(void)
{
    char *readable = guarded_stack(PAGE);
    uintptr_t values[] = {0,
                          0x10,
                          0xdeadbeefdeadbeef,
                          (uintptr_t)readable - 4,
                          (uintptr_t)readable - PAGE,
                          (uintptr_t)&readable};
    FOR_CPU (0.3) {
        for (int i = 0; i < COUNT(values); i++)
            compile_and_run(values[i]);
    }
    burn_after_generated_code();
    return ok();
}
