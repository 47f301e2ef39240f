/* A seccomp filter, which the library runs before the kernel has checked it. */
#include <stdlib.h>

#include "fuzz/support/target.h"
#include "signal/base/sandbox.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct sock_filter *steps = malloc(size + 1);

    if (!steps)
        return 0;
    memcpy(steps, data, size);
    sandbox_verdict_of((struct sock_fprog){(unsigned short)(size / sizeof *steps), steps},
                       SYSTEM_CALL(write, 1, (long)size));
    free(steps);
    return 0;
}
