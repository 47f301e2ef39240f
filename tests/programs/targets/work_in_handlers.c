/* Works inside signal handlers: one that blocks everything, one that asks for an alternate stack
 * that there is not and needs a large frame, and one that has all but filled its alternate stack.
 */
#include "target.h"
#include <alloca.h>

static stack_t alternate;

BURN void burn_in_masked_handler(int number)
{
    sigset_t blocked;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0);
    CHECK(sigismember(&blocked, number) && sigismember(&blocked, SIGPROF));
    spin(0.3);
}

BURN void burn_in_large_handler(int number)
{
    volatile char *locals = alloca(1 << 20);
    for (int i = 0; i < 1 << 20; i += 1024)
        locals[i] = (char)number;
    spin(0.3);
}

BURN void burn_on_full_alternate_stack(void)
{
    spin(0.3);
}

static void fill_alternate_stack(int number)
{
    stack_t seen;
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_ONSTACK);
    CHECK(sigaltstack(&alternate, NULL) == -1 && errno == EPERM);
    volatile char *locals =
        alloca((char *)__builtin_frame_address(0) - (char *)alternate.ss_sp - 1024);
    locals[0] = (char)number;
    burn_on_full_alternate_stack();
    CHECK(locals[0] == number);
}

int main(void)
{
    struct sigaction action = {.sa_handler = burn_in_masked_handler};
    volatile double kept = 1.5;
    sigset_t blocked;

    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGPROF));

    handle_signal(SIGUSR1, burn_in_large_handler, SA_ONSTACK);
    CHECK(raise(SIGUSR1) == 0);

    alternate = (stack_t){.ss_sp = guarded_stack(32 << 10), .ss_size = 32 << 10};
    CHECK(sigaltstack(&alternate, NULL) == 0);
    handle_signal(SIGUSR1, fill_alternate_stack, SA_ONSTACK);
    CHECK(raise(SIGUSR1) == 0 && kept == 1.5);
    return ok();
}
