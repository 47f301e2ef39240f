/* Works in code that is execute-only, and on a stack that has a protection key. A signal handler
 * starts with no access to either. */
#include <ucontext.h>

#include "target.h"

enum { STACK_BYTES = 256 << 10 };

BURN void burn_in_execute_only_code(void)
{
    spin(0.2);
}

BURN void burn_on_keyed_stack(void)
{
    spin(0.2);
}

static void protect_code(void)
{
    const uintptr_t page = getpagesize();

    CHECK(mprotect((void *)((uintptr_t)burn_in_execute_only_code & -page), page, PROT_EXEC) == 0);
}

int main(void)
{
    const int key = pkey_alloc(0, 0);
    ucontext_t caller, callee;

    if (key >= 0) /* without keys, some processors would stop the program's own reads */
        protect_code();
    burn_in_execute_only_code();

    CHECK(getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = guarded_stack(STACK_BYTES), .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    CHECK(pkey_mprotect(callee.uc_stack.ss_sp, STACK_BYTES, PROT_READ | PROT_WRITE, key) == 0);
    makecontext(&callee, burn_on_keyed_stack, 0);
    CHECK(swapcontext(&caller, &callee) == 0);
    CHECK(key < 0 || pkey_get(key) == 0);
    return ok();
}
