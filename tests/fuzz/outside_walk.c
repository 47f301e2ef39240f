/* Another process's binary, as recording from outside lays it out and walks through it. The end of
 * the file is also the stack, so that it can hold return addresses. */
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "arch/arch.h"
#include "fuzz/support/target.h"
#include "outside/walk.h"

enum { CODE_START = 0x10000, STACK_START = 0x7ff00000, STACK_BYTES = 512, WALKS_IN_SEGMENT = 16 };

static void walk_from(struct address_space *space, uint64_t pc, struct bytes stack)
{
    uint64_t registers[__builtin_popcountll(PERF_REGISTERS)];

    for (size_t i = 0; i < LENGTH(registers); i++)
        registers[i] = STACK_START + i * WORD_BYTES;
    registers[arch_perf_slot(REGISTER_SP)] = STACK_START;
    registers[arch_perf_slot(REGISTER_PC)] = pc;
    const struct walked_stack walked =
        walk_stack(space, &(struct thread_state){.registers = registers, .stack = stack});
    if (walked.depth == 0 || walked.depth > STACK_MAX_FRAMES)
        abort();
}

static void walk_through(const struct binary_copy *copy, const Elf64_Phdr *segment,
                         struct bytes stack)
{
    const uint64_t size = MIN(segment->p_filesz, STACK_START - CODE_START);
    const uintptr_t code = copy_find_code(copy, segment->p_offset, size);
    struct address_space space = {.memory = -1};

    space_add(&space, (struct code_region){CODE_START, CODE_START + size, copy, code - CODE_START});
    for (uint64_t i = 1; code && i <= WALKS_IN_SEGMENT; i++)
        walk_from(&space, CODE_START + size - size * i / WALKS_IN_SEGMENT, stack);
    space_free(&space);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint32_t id; /* the walker remembers what it learns of each */
    const size_t stack_size = MIN(size, STACK_BYTES);
    const int file = memfd_create("binary", MFD_CLOEXEC);

    if ((id++ == 0 && !walk_prepare()) || write(file, data, size) != (ssize_t)size)
        abort();
    struct binary_copy *copy = copy_load(file, id);
    for (uint32_t i = 0; copy && i < copy->module.segment_count; i++)
        walk_through(copy, &copy->module.segments[i],
                     (struct bytes){data + size - stack_size, stack_size});
    copy_free(copy);
    close(file);
    return 0;
}
