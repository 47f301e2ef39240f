/* Children die in the ways of crash reporters: a one-shot handler that returns into the fault, a
 * SIGABRT handler that returns into abort, and a stack overflow with and without a handler. */
#include "target.h"

static void do_nothing(int number)
{
    (void)number;
}

BURN void burn_before_one_shot_handler(void)
{
    spin(0.04);
}

BURN void burn_before_abort_handler(void)
{
    spin(0.04);
}

BURN void burn_before_overflow(void)
{
    spin(0.02);
}

static void one_shot(void)
{
    handle_signal(SIGSEGV, do_nothing, SA_RESETHAND);
    burn_before_one_shot_handler();
    *(volatile char *)map_pages(4096, PROT_NONE) = 1;
}

static void handled_abort(void)
{
    handle_signal(SIGABRT, do_nothing, 0);
    burn_before_abort_handler();
    abort();
}

FRAME int recurse(int depth)
{
    volatile char locals[4000] = {1};
    return depth < 0 ? 0 : recurse(depth + 1) + locals[0];
}

static void overflow(void)
{
    burn_before_overflow();
    recurse(0);
}

/* With no alternate stack, the handler has nowhere to run. */
static void handled_overflow(void)
{
    handle_signal(SIGSEGV, _exit, SA_ONSTACK);
    overflow();
}

static int status_after(void (*die)(void))
{
    pid_t child = checked_fork();
    if (child == 0) {
        die();
        _exit(0);
    }
    return wait_status(child);
}

int main(void)
{
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_STACK, 1 << 20);
    for (int round = 0; round < 6; round++) {
        CHECK(killed_by(status_after(one_shot), SIGSEGV));
        CHECK(killed_by(status_after(handled_abort), SIGABRT));
        CHECK(killed_by(status_after(overflow), SIGSEGV));
        CHECK(killed_by(status_after(handled_overflow), SIGSEGV));
    }
    return ok();
}
