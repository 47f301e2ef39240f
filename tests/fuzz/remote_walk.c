/* Another process's binary, as the recorder walks through it. The end of
 * the file is also the stack, so that it can hold return addresses. */
#include <sys/param.h>

#include "attach/stacks/walk.h"
#include "fuzz/support/target.h"

enum { CODE_START = 0x10000, STACK_START = 0x7ff00000, STACK_BYTES = 512, WALKS_IN_SEGMENT = 16 };

static void walk_from(struct address_space *space, uint64_t pc, struct bytes stack)
{
    struct thread_state state = {.registers.known = REGISTER_BIT(REGISTER_COUNT) - 1,
                                 .stack = stack};

    for (size_t i = 0; i < REGISTER_COUNT; i++)
        state.registers.value[i] = STACK_START + i * WORD_BYTES;
    state.registers.value[REGISTER_SP] = STACK_START;
    state.registers.value[REGISTER_PC] = pc;
    const struct walked_stack walked = walk_stack(space, &state);
    if (walked.depth == 0 || walked.depth > STACK_MAX_FRAMES)
        abort();
}

static void walk_through(const struct file_module *binary, const Elf64_Phdr *segment,
                         struct bytes stack)
{
    const uint64_t size = MIN(segment->p_filesz, STACK_START - CODE_START);
    uint64_t unbiased = 0;
    const bool is_code = file_module_find_code(binary, segment->p_offset, size, &unbiased);
    struct address_space space = {.memory = -1};

    space_add(&space,
              (struct code_region){CODE_START, CODE_START + size, binary, CODE_START - unbiased});
    for (uint64_t i = 1; is_code && i <= WALKS_IN_SEGMENT; i++)
        walk_from(&space, CODE_START + size - size * i / WALKS_IN_SEGMENT, stack);
    space_free(&space);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint32_t id; /* the walker remembers what it learns of each */
    const size_t stack_size = MIN(size, STACK_BYTES);

    if (id++ == 0 && !walk_prepare())
        abort();
    struct file_module *binary = file_module_new((struct bytes){data, size}, id);
    for (uint32_t i = 0; binary && i < binary->module.segment_count; i++)
        walk_through(binary, &binary->module.segments[i],
                     (struct bytes){data + size - stack_size, stack_size});
    free(binary);
    return 0;
}
