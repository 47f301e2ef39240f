/* Spins in hand-written functions whose unwind data is missing or lies: about where the frame is,
 * about a register that holds a wild address, and with an expression that never ends. */
#include "target.h"

/* WILD is DWARF's number for the register of the second argument. */
#ifdef __aarch64__
#define LOOP "1: subs x0, x0, 1\n b.ne 1b\n"
#define WILD "1"
#else
#define LOOP "1: dec %rdi\n jnz 1b\n"
#define WILD "4"
#endif

#define SPINNER(name, directives)                                                                  \
    void name(long rounds, uintptr_t wild);                                                        \
    __asm__(".text\n .type " #name ", @function\n" #name ":\n .cfi_startproc\n" directives         \
            "\n" LOOP "ret\n .cfi_endproc\n .size " #name ", . - " #name)

SPINNER(frame_far_above, ".cfi_def_cfa_offset 30000000");
SPINNER(frame_slightly_off, ".cfi_def_cfa_offset 24");
SPINNER(frame_not_moving, ".cfi_def_cfa_offset 0");
SPINNER(frame_in_wild_register, ".cfi_def_cfa " WILD ", 8");
SPINNER(frame_behind_wild_pointer, ".cfi_escape 0x0f, 3, 0x70 + " WILD ", 0, 0x06");
SPINNER(frame_at_address_zero, ".cfi_escape 0x0f, 2, 0x30, 0x06");
SPINNER(endless_expression, ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff");

BURN void burn_after_wrong_unwind_data(void)
{
    spin(0.3);
}

int main(void)
{
    void (*const spinners[])(long, uintptr_t) = {
        frame_far_above,           frame_slightly_off,    frame_not_moving,  frame_in_wild_register,
        frame_behind_wild_pointer, frame_at_address_zero, endless_expression};
    const uintptr_t wild[] = {0, 0xdeadbeefdeadbeef, (uintptr_t)map_pages(4096, PROT_NONE),
                              (uintptr_t)&spinners};

    FOR_CPU (0.3) {
        for (int i = 0; i < COUNT(spinners) * COUNT(wild); i++)
            spinners[i % COUNT(spinners)](500000, wild[i % COUNT(wild)]);
    }
    burn_after_wrong_unwind_data();
    return ok();
}
