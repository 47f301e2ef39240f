#include "attach/walk.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

#include "base/message.h"
#include "launch/library.h"
#include "lifecycle/libunwind_loader.h"
#include "signal/unwind/walker.h"

/* A program's or a loader's entry code calls out within this many bytes. */
enum { ENTRY_CODE_BYTES = 64 };

/* A thread as it was at one instant: its stack is a copy, and its binaries are files. */
struct copied_thread {
    struct target target;
    struct address_space *space;
    struct segment stack;
};

bool walk_prepare(void)
{
    char *sampler = library_path();
    Dl_info libc;

    dladdr(gnu_get_libc_version, &libc);
    const bool ok = libunwind_load(sampler ? sampler : "", libc.dli_fname);
    free(sampler);
    return ok || complain("cannot walk stacks, since " LIBUNWIND_SONAME " is not installed");
}

/* What lies past the end of the copy has changed since. */
static bool read_word(struct target *target, uintptr_t address, uint64_t *word)
{
    const struct copied_thread *thread = (const struct copied_thread *)target;
    const struct bytes rest = segment_from(thread->stack, address);

    if (rest.size < sizeof *word)
        return space_read_code(thread->space, address, word);
    memcpy(word, rest.data, sizeof *word);
    return true;
}

static bool find_module(struct target *target, uintptr_t address, struct module *module)
{
    const struct code_region *region = space_find(((struct copied_thread *)target)->space, address);

    if (!region || !region->binary)
        return false;
    *module = region->binary->module;
    module->start = region->start;
    module->end = region->end;
    module->bias = region->bias;
    module->unwind_index += module->unwind_index ? region->bias : 0;
    return true;
}

static bool is_entry_code(const struct address_space *space, uint64_t frame)
{
    FOR_EACH (region, &space->regions) {
        if (region->binary && region->binary->module.id == frame_module(frame))
            return region->binary->entry &&
                   frame_address(frame) - region->binary->entry < ENTRY_CODE_BYTES;
    }
    return false;
}

struct walked_stack walk_stack(struct address_space *space, const struct thread_state *state)
{
    static struct trace trace;
    const struct registers *registers = &state->registers;
    struct copied_thread thread = {
        {read_word, find_module, .is_other_thread = true},
        space,
        {registers->value[REGISTER_SP], state->stack.data, state->stack.size}};

    trace.depth = 0;
    const bool is_complete =
        registers->known &&
        (unwind(&thread.target, registers, &trace, NULL) ||
         (trace.depth > 0 && is_entry_code(space, trace.frames[trace.depth - 1])));
    return (struct walked_stack){trace.frames, trace.depth,
                                 (uint8_t)(state->flags | (is_complete ? 0 : SAMPLE_CUT))};
}
