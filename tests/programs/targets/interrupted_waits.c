/* Counts on its own signal to end a wait: a read must fail with EINTR rather than start again, and
 * sigsuspend and ppoll must not return before the handler has run. It waits so often that a tick is
 * regularly pending at the same moment. */
#include "target.h"
#include <poll.h>
#include <sys/syscall.h>

static volatile sig_atomic_t handled;

static void note(int number)
{
    (void)number;
    handled = 1;
}

#ifdef __aarch64__
/* A read that is about to begin looks like one that was wound back, but not again and again. */
static void refuse_restart(int number, siginfo_t *info, void *context)
{
    const mcontext_t *saved = &((ucontext_t *)context)->uc_mcontext;
    static int streak;

    (void)number, (void)info;
    streak = saved->regs[8] == SYS_read && *(uint32_t *)saved->pc == 0xd4000001 ? streak + 1 : 0;
    CHECK(streak < 3);
}
#else
/* A read that is started again has been wound back to its `syscall` instruction, which has already
 * left its own end in RCX. After a pause by ptrace, the kernel winds it back rightly, and a signal
 * may come just then: to the program, that one came before the call. */
static void refuse_restart(int number, siginfo_t *info, void *context)
{
    const greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    static int restarts;

    (void)number, (void)info;
    restarts += saved[REG_RAX] == SYS_read && saved[REG_RCX] == saved[REG_RIP] + 2;
    CHECK(restarts == 0 || (restarts <= 5 && getenv("IS_PAUSED")));
}
#endif

BURN void burn_in_interrupted_reads(int silent_pipe)
{
    struct sigaction action = {.sa_sigaction = refuse_restart, .sa_flags = SA_SIGINFO};
    char byte;

    CHECK(sigaction(SIGALRM, &action, NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL) == 0);
    for (int i = 0; i < 4000; i++) {
        CHECK(read(silent_pipe, &byte, 1) == -1 && errno == EINTR);
        spin_once();
    }
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) == 0);
    spin(0.2);
}

/* Most of this is kernel time, which an ordinary user does not see out of process. */
BURN void burn_in_waits_with_masks(void)
{
    sigset_t none, blocked;

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    handle_signal(SIGUSR1, note, 0);
    CHECK(sigprocmask(SIG_BLOCK, &blocked, &none) == 0);
    FOR_CPU (1) {
        handled = 0;
        CHECK(raise(SIGUSR1) == 0 && sigsuspend(&none) == -1 && errno == EINTR && handled);
        handled = 0;
        CHECK(raise(SIGUSR1) == 0 && ppoll(NULL, 0, NULL, &none) == -1 && errno == EINTR &&
              handled);
    }
}

int main(void)
{
    int silent[2];

    CHECK(pipe(silent) == 0);
    burn_in_interrupted_reads(silent[0]);
    burn_in_waits_with_masks();
    return ok();
}
