#include "signal/unwind/own_target.h"

#include "signal/unwind/modules/modules.h"

extern void *__libc_stack_end;

static HOT READS_ANYTHING bool read_word(struct target *target, uintptr_t address, uint64_t *word)
{
    return memory_read(target->own_memory, address, word);
}

static HOT bool find_module(struct target *target, uintptr_t address, struct module *module)
{
    (void)target;
    return modules_find(address, module);
}

HOT struct target *own_target(struct own_target *room, struct address_range stack)
{
    static HOT_DATA _Atomic uintptr_t first_sp; /* a copy, since the loader's page is cold */

    if (!first_sp)
        first_sp = (uintptr_t)__libc_stack_end;
    memory_init(&room->memory, -1);
    room->target = (struct target){read_word,
                                   find_module,
                                   modules_pin,
                                   modules_unpin,
                                   stack,
                                   first_sp,
                                   .own_memory = &room->memory};
    return &room->target;
}

HOT struct target *own_target_of(struct own_target *room, const struct thread *thread,
                                 int memory_file)
{
    struct target *const target = own_target(room, thread->stack);

    room->memory.file = memory_file;
    target->is_other_thread = thread != current_thread;
    if (target->is_other_thread)
        target->pin_modules = NULL;
    return target;
}
