/* All that the library knows of the processor: registers, system calls, the kernel's signal frame
 * and a few instruction patterns. Each architecture has a folder that supplies it. Signal-safe. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "arch/attributes.h"
#include "arch/hot.h"

#ifdef __x86_64__
#include "arch/x86_64/machine.h"
#elif defined __aarch64__
#include "arch/aarch64/machine.h"
#else
#error "sampler supports x86-64 and aarch64 only"
#endif

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* For a function that may be entered with the stack misaligned, and calls code that minds. */
#if __has_attribute(force_align_arg_pointer)
#define REALIGNS_STACK __attribute__((force_align_arg_pointer))
#else
#define REALIGNS_STACK
#endif

struct registers {
    uint64_t value[REGISTER_COUNT];
    uint64_t known; /* a bit for each */
};

#define REGISTER_BIT(number) (UINT64_C(1) << (number))

static inline uint64_t *arch_register(const ucontext_t *context, unsigned number)
{
    return (uint64_t *)((uintptr_t)context + arch_context_offset(number));
}

static inline void arch_read_context(const ucontext_t *context, struct registers *registers)
{
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        registers->value[number] = *arch_register(context, number);
    registers->known = REGISTER_BIT(REGISTER_COUNT) - 1;
}

/* As the library loads. */
void arch_init(void);

/* A handler starts with no access to memory that has a protection key, as execute-only code does.
 * The first allows it all, and returns the rights for the second. */
uint64_t arch_open_protection_keys(void);
void arch_restore_protection_keys(uint64_t rights);

/* What a signal has interrupted */

/* Two contexts with one fingerprint almost surely have none of the program's work between them.
 * The end of a system call has none, which is 0: a loop returns there with the same registers. */
uint64_t arch_fingerprint(const ucontext_t *context);

bool arch_returns_from_call(const ucontext_t *context);
bool arch_returns_from_fault(const ucontext_t *context);

/* On some processors, an interrupt in the middle of a block copy passes for a fault. This tells the
 * two apart. The instruction must be readable. */
bool arch_is_amid_block_copy(const ucontext_t *context);

/* A system call's argument, counted from 0. */
uint64_t arch_call_argument(const ucontext_t *context, unsigned index);

/* The call that the kernel has wound back, to be made again after this handler, or -1. */
long arch_restarting_call(const ucontext_t *context);
void arch_fail_restarting_call(ucontext_t *context, int error);

bool arch_call_has_failed(const ucontext_t *context, int error);

/* That call, if enough is left to make it again, or -1. A port may always answer -1. */
long arch_failed_call(const ucontext_t *context, int error);
void arch_repeat_failed_call(ucontext_t *context, long number);

/* Stacks and signal frames */

/* Calls function(argument) with the stack pointer at `top`, which is aligned to 16 bytes. */
void arch_call_on_stack(void *argument, void (*function)(void *), uintptr_t top);

/* Stores the values of the registers that a call keeps, as they will be when this one has returned.
 */
void arch_save_registers(struct registers *registers);

/* The lowest address of the kernel's signal frame. */
uintptr_t arch_signal_frame(const ucontext_t *context);

/* Whether the function whose __builtin_frame_address(0) this is was called by the kernel. */
bool arch_called_by_kernel(const void *frame_address, const ucontext_t *context);

/* Copies the signal frame, which ends at `end`, so that it ends at `new_end`, and starts the
 * handler there under `mask`, as the kernel would have. The ends are equally aligned. */
_Noreturn void arch_deliver_at(uintptr_t new_end, uintptr_t end, int number, siginfo_t *info,
                               ucontext_t *context, signal_handler *handler, uint64_t mask);

/* Instructions */

/* For code with no unwind data: how far above the stack pointer the return address is, where the
 * instructions give that away, else -1. `before` and `after` are the eight bytes on each side of
 * the program counter. */
int arch_return_address_offset(uint64_t before, uint64_t after, bool interrupted);

/* Whether a call ends at this address. The eight bytes before it must be readable. */
bool arch_follows_call(uintptr_t address);

/* Where the call that ends at `end` goes, if it says so itself, else 0. The code may be a copy of
 * what lies at `address`. */
uintptr_t arch_callee(const uint8_t *end, uintptr_t address);

/* Whether this is the place in runtime.goexit that Go has every goroutine return to. The eight
 * bytes on each side must be readable. */
bool arch_is_goroutine_base(const uint8_t *code);

/* Whether a signal handler returns through this code, which may have no unwind data. The eight
 * bytes before it and the sixteen from it must be readable. */
bool arch_is_signal_return(const uint8_t *code);

enum flow {
    FLOW_ON,
    FLOW_CALL,
    FLOW_BRANCH, /* to the target, or on */
    FLOW_JUMP,
    FLOW_JUMP_ANYWHERE,
    FLOW_JUMP_BY_SLOT, /* to the function whose address is stored at the target */
    FLOW_RETURN,
    FLOW_STOP, /* a trap, or not understood */
};

enum effect_kind {
    EFFECT_SET,   /* value = base + offset */
    EFFECT_LOAD,  /* value = *(base + offset) */
    EFFECT_STORE, /* *(base + offset) = value */
};

enum { NO_REGISTER = UINT8_MAX, MAX_EFFECTS = 3, DECODE_BYTES = 32 };

/* NO_REGISTER stands for anything unknown. */
struct effect {
    enum effect_kind kind;
    uint8_t value;
    uint8_t base;
    int32_t offset;
};

/* The effects are all that it does to the stack pointer, and the ways in which a function saves and
 * restores registers. A return sets the PC to the return address. A jump by a slot or to anywhere
 * has the effects of a return, which is what it comes to if it is a tail call. */
struct instruction {
    enum flow flow;
    unsigned effect_count;
    struct effect effects[MAX_EFFECTS];
    uintptr_t next;
    uintptr_t target;
};

/* The code may be a copy of what lies at `address`. */
struct instruction arch_decode(const uint8_t code[static DECODE_BYTES], uintptr_t address);

/* What a prologue takes from the stack pointer. */
size_t arch_room_for_locals(const uint8_t *code, size_t size);

#endif
