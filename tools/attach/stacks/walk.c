#include "attach/stacks/walk.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

#include "attach/stacks/live_memory.h"
#include "base/message.h"
#include "launch/library.h"
#include "lifecycle/linking/libunwind_loader.h"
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
    static bool ok;

    if (ok)
        return true;
    char *sampler = library_path();
    Dl_info libc;

    dladdr(gnu_get_libc_version, &libc);
    ok = libunwind_load(sampler ? sampler : "", libc.dli_fname);
    free(sampler);
    return ok || complain("cannot unwind stacks, since " LIBUNWIND_SONAME " is not installed");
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

static bool read_live_word(struct target *target, uintptr_t address, uint64_t *word)
{
    (void)target;
    return live_memory_read(address, word, sizeof *word);
}

struct module walk_module_of(const struct code_region *region)
{
    struct module module = region->binary->module;

    module.start = region->start;
    module.end = region->end;
    module.bias = region->bias;
    module.unwind_index += module.unwind_index ? region->bias : 0;
    return module;
}

static bool find_module(struct target *target, uintptr_t address, struct module *module)
{
    const struct code_region *region = space_find(((struct copied_thread *)target)->space, address);

    if (!region || !region->binary)
        return false;
    *module = walk_module_of(region);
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

static struct walked_stack walk(struct copied_thread *thread, const struct registers *registers,
                                const struct unwind_extras *extras)
{
    static struct trace trace;

    trace.depth = 0;
    trace.has_generated_code = false;
    const bool is_complete =
        registers->known &&
        (unwind(&thread->target, registers, &trace, extras) ||
         (trace.depth > 0 && is_entry_code(thread->space, trace.frames[trace.depth - 1])));
    return (struct walked_stack){trace.frames, trace.depth, is_complete ? 0 : SAMPLE_TRUNCATED,
                                 &trace, extras && trace.depth ? extras->stack_pointers : NULL};
}

struct walked_stack walk_stack(struct address_space *space, const struct thread_state *state)
{
    struct copied_thread thread = {
        {read_word, find_module, .is_other_thread = true},
        space,
        {state->registers.value[REGISTER_SP], state->stack.data, state->stack.size}};
    struct walked_stack stack = walk(&thread, &state->registers, NULL);

    stack.flags |= state->flags;
    return stack;
}

struct walked_stack walk_live(struct address_space *space, const struct registers *registers,
                              struct registers *at_generated_code)
{
    static uint64_t stack_pointers[TRACE_CAPACITY];
    struct copied_thread thread = {{read_live_word, find_module, .is_other_thread = true},
                                   .space = space};

    return walk(&thread, registers, &(struct unwind_extras){stack_pointers, at_generated_code});
}

struct target *walk_live_code(void)
{
    static struct target target = {.read_word = read_live_word};

    return &target;
}
