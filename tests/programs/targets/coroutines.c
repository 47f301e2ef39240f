/* Switches between coroutines on small guarded stacks, which it keeps unmapping. */
#include "target.h"
#include <ucontext.h>

enum { STACK = 4096, GUARD = 64 << 10 };

static ucontext_t scheduler, coroutine;

BURN void burn_in_coroutine(void)
{
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 10; j++)
            spin_once();
        swapcontext(&coroutine, &scheduler);
    }
}

int main(void)
{
    FOR_CPU (0.5) {
        char *stack = guarded_stack(STACK);
        CHECK(getcontext(&coroutine) == 0);
        coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
        coroutine.uc_link = &scheduler;
        makecontext(&coroutine, burn_in_coroutine, 0);
        for (int i = 0; i < 4; i++)
            CHECK(swapcontext(&scheduler, &coroutine) == 0);
        CHECK(munmap(stack - GUARD, GUARD + STACK) == 0);
    }
    return ok();
}
