/* Four threads take their own stack traces with backtrace(), as loggers do.
 * No hang, and each trace names the right caller at the right place. */
#include "target.h"
#include <execinfo.h>

enum { DEPTH = 10 };

BURN void burn_after_tracing(void)
{
    spin(0.085);
}

FRAME void trace_at(int depth)
{
    if (depth > 0) {
        trace_at(depth - 1);
        __asm__ volatile(""); /* keeps the call from becoming a jump */
        return;
    }
    void *frames[64];
    CHECK(backtrace(frames, COUNT(frames)) > DEPTH);
    CHECK(frames[1] == __builtin_return_address(0));
}

static void *worker(void *unused)
{
    FOR_CPU (0.1) {
        for (int i = 0; i < 20; i++)
            trace_at(DEPTH);
    }
    burn_after_tracing();
    return unused;
}

int main(void)
{
    run_threads(4, worker);
    return ok();
}
