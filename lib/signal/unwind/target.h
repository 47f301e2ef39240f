/* The thread whose stack is walked, of this process or of another. Every address that the walker
 * handles is the target's, and it gets at them only through this and the modules that this gives.
 * Whoever makes one puts it first in a struct of their own. */
#ifndef UNWIND_TARGET_H
#define UNWIND_TARGET_H

#include "signal/base/memory.h"
#include "signal/unwind/modules/module.h"

struct target {
    /* These two are given any address at all, and fail if it has no word or no module's code. */
    bool (*read_word)(struct target *target, uintptr_t address, uint64_t *word);
    bool (*find_module)(struct target *target, uintptr_t address, struct module *module);

    /* Each of the rest may be zero. */

    /* Called before the walk guesses, which can lead it to modules that might be unloaded. */
    bool (*pin_modules)(void);
    void (*unpin_modules)(void);

    struct address_range stack; /* the thread's own; a walk that ends off it is a coroutine's */
    uintptr_t first_sp;         /* where the main thread's stack pointer started */
    bool is_other_thread;       /* a register that is not given is worth a search */

    /* What read_word uses, if it reads this process. The stack is then read in place. */
    struct memory *own_memory;
};

static inline bool target_read(struct target *target, uintptr_t address, uint64_t *word)
{
    return target->read_word(target, address, word);
}

static inline bool target_find_module(struct target *target, uintptr_t address,
                                      struct module *module)
{
    return target->find_module(target, address, module);
}

#endif
