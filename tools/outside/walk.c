/* The walker knows a process only through modules_find and memory_read_unknown, and this file
 * stands in for the library's. It shows the walker a process that has its binaries where our copies
 * are: each register or stack word that points into code is moved there. */
#include "outside/walk.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <string.h>

#include "base/message.h"
#include "launch/library.h"
#include "lifecycle/libunwind_loader.h"
#include "signal/unwind/modules.h"
#include "signal/unwind/walker.h"

/* A program's or a loader's entry code calls out within this many bytes. */
enum { ENTRY_CODE_BYTES = 64 };

/* Given any file to read memory by, the walker follows no pointer itself. */
enum { NOT_OUR_MEMORY = INT_MAX };

static struct {
    struct address_space *space;
    struct bytes stack;
    uint64_t stack_pointer;
} target;

bool walk_prepare(void)
{
    char *sampler = library_path();
    Dl_info libc;

    dladdr(gnu_get_libc_version, &libc);
    const bool ok = libunwind_load(sampler ? sampler : "", libc.dli_fname);
    free(sampler);
    return ok || complain("cannot walk stacks, since " LIBUNWIND_SONAME " is not installed");
}

static uint64_t moved_to_copy(uint64_t word)
{
    const uint64_t address = arch_plain_address(word);
    const struct code_region *region = space_find(target.space, address - 1);

    return region && region->copy ? address + region->shift : word;
}

bool memory_read_unknown(struct memory *memory, uintptr_t address, uint64_t *word)
{
    const uint64_t offset = address - target.stack_pointer;

    (void)memory;
    if (offset >= target.stack.size || target.stack.size - offset < sizeof *word)
        return space_read_code(target.space, address, word);
    memcpy(word, (const char *)target.stack.data + offset, sizeof *word);
    *word = moved_to_copy(*word);
    return true;
}

bool modules_find(uintptr_t address, struct module *module)
{
    FOR_EACH (region, &target.space->regions) {
        if (region->copy && module_holds(&region->copy->module, address)) {
            *module = region->copy->module;
            return true;
        }
    }
    return false;
}

/* No copy is unloaded during a walk. */
bool modules_pin(void)
{
    return true;
}

void modules_unpin(void)
{
}

static bool is_entry_code(uint64_t frame)
{
    FOR_EACH (region, &target.space->regions) {
        if (region->copy && region->copy->module.id == frame_module(frame))
            return region->copy->entry &&
                   frame_address(frame) - region->copy->entry < ENTRY_CODE_BYTES;
    }
    return false;
}

static struct registers registers_of(const struct thread_state *state)
{
    struct registers registers = {.known = REGISTER_BIT(REGISTER_COUNT) - 1};

    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        registers.value[number] = moved_to_copy(state->registers[arch_perf_slot(number)]);
    return registers;
}

struct walked_stack walk_stack(struct address_space *space, const struct thread_state *state)
{
    static struct trace trace;
    struct walked_stack walked = {trace.frames, 0, state->is_in_kernel ? SAMPLE_KERNEL : 0};
    bool is_whole = false;

    if (state->registers) {
        target.space = space;
        target.stack = state->stack;
        target.stack_pointer = state->registers[arch_perf_slot(REGISTER_SP)];
        const struct registers registers = registers_of(state);
        is_whole = unwind_blocked(&registers, (struct address_range){0}, NOT_OUR_MEMORY, &trace) ||
                   (trace.depth > 0 && is_entry_code(trace.frames[trace.depth - 1]));
        walked.depth = trace.depth;
        if (state->is_in_kernel && arch_perf_shows_fault(state->registers))
            walked.flags |= SAMPLE_PAGE_FAULT;
    }
    walked.flags |= is_whole ? 0 : SAMPLE_CUT;
    return walked;
}
