/* Has the kernel hand it the system calls of its guest code, as an emulator does, in two threads.
 * It sees none but its guest's. */
#include "arch/arch.h"
#include "parts/sandbox.h"

enum { SET_SYSCALL_USER_DISPATCH = 59, GUEST_CALL = 0xe000 };

static __thread volatile char selector;
static __thread volatile int trapped;

static void emulate(int number, siginfo_t *info, void *context)
{
    (void)context;
    selector = 0;
    trapped += number == SIGSYS && info->si_syscall == GUEST_CALL ? 1 : 100;
}

static void *run_guest(void *unused)
{
    if (prctl(SET_SYSCALL_USER_DISPATCH, 1, 0, 0, &selector) != 0) {
        CHECK(errno == EINVAL); /* only x86-64 has it, from Linux 5.11 on */
        return unused;
    }
    selector = 1;
    spin_without_calls();
    arch_syscall(GUEST_CALL, 0, 0, 0, 0, 0, 0);
    CHECK(trapped == 1);
    return unused;
}

BURN void burn_before_dispatch(void)
{
    spin(0.2);
}

int main(void)
{
    const struct sigaction action = {.sa_sigaction = emulate, .sa_flags = SA_SIGINFO};

    CHECK(sigaction(SIGSYS, &action, NULL) == 0);
    burn_before_dispatch();
    run_threads(2, run_guest);
    run_guest(NULL);
    return ok();
}
