/* Has handlers that need a large stack, and get the thread's. One is installed just as Go's is. */
#include "target.h"

static volatile sig_atomic_t handled;
static char *volatile in_main;

static void use_a_megabyte(int number, siginfo_t *info, void *context)
{
    volatile char room[1 << 20];

    (void)info, (void)context;
    CHECK((uintptr_t)in_main - (uintptr_t)room < sizeof room + (64 << 10));
    for (size_t i = sizeof room; i > 0; i -= 256)
        room[i - 1] = (char)number;
    handled++;
}

static void raise_with(int flags)
{
    static const int numbers[] = {SIGURG, SIGSEGV, SIGUSR1, SIGPROF};
    struct sigaction action = {.sa_sigaction = use_a_megabyte, .sa_flags = SA_SIGINFO | flags};

    sigfillset(&action.sa_mask);
    handled = 0;
    for (int i = 0; i < COUNT(numbers); i++)
        CHECK(sigaction(numbers[i], &action, NULL) == 0 && raise(numbers[i]) == 0);
    CHECK(handled >= COUNT(numbers) - 1); /* a SIGPROF may merge with a pending one */
}

BURN void burn_after_large_handlers(void)
{
    spin(0.3);
}

int main(void)
{
    enum { AUTODISARM = INT32_MIN, SMALL = 32 << 10 };

    in_main = __builtin_frame_address(0);
    raise_with(SA_ONSTACK | SA_RESTART);
    CHECK(sigaltstack(&(stack_t){guarded_stack(SMALL), AUTODISARM, SMALL}, NULL) == 0);
    raise_with(0);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    burn_after_large_handlers();
    return ok();
}
