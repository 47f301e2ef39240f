/* The reader of /proc/kallsyms. */
#include "attach/perf/kernel_symbols.h"

#include "fuzz/support/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kernel_symbols symbols = {0};
    FILE *file = size > 0 ? fmemopen((void *)data, size, "r") : NULL;

    if (!file)
        return 0;
    kernel_symbols_read(&symbols, file);
    FOR_EACH (symbol, &symbols.items) {
        if (symbol->name && !kernel_symbols_find(&symbols, symbol->start))
            abort();
    }
    kernel_symbols_free(&symbols);
    fclose(file);
    return 0;
}
