/* Puts the kernel's functions under a sample's user stack, as method records. */
#ifndef ATTACH_KERNEL_STACK_H
#define ATTACH_KERNEL_STACK_H

#include "attach/perf/kernel_symbols.h"
#include "attach/refusal.h"
#include "attach/stacks/walk.h"

struct kernel_method {
    const char *name;
};

/* All zeros adds no frames. */
struct kernel_stacks {
    struct kernel_symbols symbols;
    TABLE(struct kernel_method) methods; /* in the order met, which says nothing of addresses */
    uint64_t frames[STACK_MAX_FRAMES];
};

/* Whether this user may sample the kernel and read its symbols; if not, it fills in why. Perf
 * events must be known to work. */
bool kernel_is_visible(struct refusal *refusal);

/* Reads the symbols, if this user may. That takes too long to leave until the first sample. */
void kernel_stacks_begin(struct kernel_stacks *kernel);
void kernel_stacks_free(struct kernel_stacks *kernel);

static inline bool kernel_stacks_have_symbols(const struct kernel_stacks *kernel)
{
    return kernel->symbols.items.count > 0;
}

/* `chain` is perf's call chain. The frames that `stack` then has last until the next call. */
void kernel_stacks_extend(struct kernel_stacks *kernel, struct bytes chain,
                          struct walked_stack *stack);

/* Whether the id of a method is one of these, and not an interpreter's. */
bool kernel_stacks_own(uint32_t method);
struct method_record kernel_stacks_describe(const struct kernel_stacks *kernel, uint32_t method);

#endif
