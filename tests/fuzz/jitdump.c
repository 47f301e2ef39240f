/* A jitdump, as it is read while it grows: first its first half, and then all of it. */
#include "signal/record/jitdump.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/support/target.h"
#include "signal/record/code_table.h"

static void take_function(void *table, struct code_record *code)
{
    if (code->name.size > CODE_MAX_NAME_BYTES || memchr(code->name.data, '\0', code->name.size))
        abort();
    code_table_add(table, code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const size_t ends[] = {size / 2, size};
    const int file = memfd_create("jitdump", 0);
    struct code_table table = {0};
    struct jitdump dump = {0};

    snprintf(dump.path, sizeof dump.path, "/proc/self/fd/%d", file);
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
        if (pwrite(file, data, ends[i], 0) != (ssize_t)ends[i])
            abort();
        while (jitdump_has_news(&dump))
            jitdump_read(&dump, take_function, &table);
    }
    close(file);
    code_table_free(&table);
    return 0;
}
