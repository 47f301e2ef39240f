/* The reader of objdump's lines. */
#include "symbols/objdump.h"

#include <string.h>

#include "fuzz/support/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_of(data, size), *rest = text;
    struct objdump_line line;

    for (char *next; (next = strsep(&rest, "\n"));) {
        if (objdump_parse(next, &line) && strchr(line.text, '\t'))
            abort();
    }
    free(text);
    return 0;
}
