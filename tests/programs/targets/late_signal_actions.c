/* After a while, one thread installs an action under which a trapped system call would be fatal,
 * and another goes on making calls. Each kind is tried in a child of its own. */
#include <stdatomic.h>

#include "own_call.h"
#include "target.h"

static atomic_int is_busy, is_done, handled;

static void count_and_call(int number)
{
    handled += number == SIGUSR1 && getppid() > 0 ? 1 : 1000;
}

static void ignore_sigsys(void)
{
    handle_signal(SIGSYS, SIG_IGN, 0);
}

static void handle_sigsys(void)
{
    handle_signal(SIGSYS, count_and_call, 0);
}

/* The restorer is borrowed from the action that libc has installed. */
static void block_all_in_unseen_handler(int by_libc)
{
    uint64_t action[4];

    CHECK(OWN_CALL(rt_sigaction, SIGUSR1, NULL, action, sizeof *action) == 0);
    action[0] = (uintptr_t)count_and_call;
    action[3] = UINT64_MAX;
    CHECK((by_libc ? syscall(SYS_rt_sigaction, SIGUSR1, action, NULL, sizeof *action)
                   : OWN_CALL(rt_sigaction, SIGUSR1, action, NULL, sizeof *action)) == 0);
}

static void install_by_syscall(void)
{
    block_all_in_unseen_handler(1);
}

static void install_inline(void)
{
    spin(0.03);
    block_all_in_unseen_handler(0);
    usleep(100000);
}

static void *burn_and_call(void *unused)
{
    spin(0.06);
    for (is_busy = 1; !is_done; getppid())
        spin(0.001);
    return unused;
}

static void try_kind(void (*install)(void))
{
    pthread_t thread;

    handle_signal(SIGUSR1, count_and_call, 0);
    start_threads(&thread, 1, 0, burn_and_call);
    while (!is_busy)
        usleep(1000);
    install();
    for (int i = 1; i <= 10; i++) {
        pthread_kill(thread, SIGUSR1);
        while (handled < i)
            usleep(2000);
    }
    is_done = 1;
    join_threads(&thread, 1);
    exit(handled != 10);
}

int main(void)
{
    static void (*const kinds[])(void) = {ignore_sigsys, handle_sigsys, install_by_syscall,
                                          install_inline};

    for (int i = 0; i < COUNT(kinds); i++) {
        const pid_t child = checked_fork();
        if (child == 0)
            try_kind(kinds[i]);
        CHECK(exited_with(wait_status(child), 0));
    }
    return ok();
}
