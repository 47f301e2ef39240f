/* Instructions, as the walker reads them where there is no unwind data. */
#include <stdlib.h>

#include "fuzz/support/target.h"
#include "signal/unwind/rules/read_ahead.h"

enum { CODE_START = 0x10000, MOST_STARTS = 32 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct code code = {.segment = {CODE_START, data, size}};

    for (size_t i = 0; i < size && i < MOST_STARTS; i++) {
        const uintptr_t address = CODE_START + i;
        if (code_decode(code, address).effect_count > MAX_EFFECTS)
            abort();
        if (code_follows_call(code, address))
            code_callee(code, address);
        code_is_goroutine_base(code, address);
    }
    read_ahead(code, CODE_START, size % 2);
    return 0;
}
