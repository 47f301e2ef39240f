/* Walks its own stack with libunwind, while we do too. No hang on that library's mutex. */
#include "target.h"
#include <libunwind.h>

BURN void burn_in_libunwind(void)
{
    unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_NONE);
    FOR_CPU (0.2) {
        unw_context_t context;
        unw_cursor_t cursor;
        int depth = 0;
        CHECK(unw_getcontext(&context) == 0 && unw_init_local(&cursor, &context) == 0);
        while (unw_step(&cursor) > 0)
            depth++;
        CHECK(depth >= 2);
    }
}

static void *worker(void *unused)
{
    burn_in_libunwind();
    return unused;
}

int main(void)
{
    run_threads(2, worker);
    return ok();
}
