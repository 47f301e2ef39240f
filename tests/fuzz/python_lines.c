/* A code object's table of lines, as each version of CPython would mean it. */
#include "signal/language/python_lines.h"

#include "fuzz/support/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct address_range table = {(uintptr_t)data, (uintptr_t)data + size};

    for (unsigned minor = 9; minor <= 11; minor++) {
        struct reader reader = {.python = &(struct cpython){.layout = python_layout_of(minor)},
                                .memory.file = -1,
                                .window = table};
        python_line_offset(&reader, table, size);
        python_line_offset(&reader, table, UINT32_MAX);
    }
    return 0;
}
