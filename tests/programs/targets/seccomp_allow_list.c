/* Children enter sandboxes that leave a profiler nothing. Each runs on as it would alone, and what
 * it did before is in the profile. */
#include <sched.h>

#include "parts/sandbox.h"

static volatile int handled, is_confined;

BURN void burn_before_allow_list(void)
{
    spin(0.2);
}

BURN void burn_before_strict_mode(void)
{
    spin(0.2);
}

static void allow_list(void)
{
    burn_before_allow_list();
    allow_only(
        LIST(SYS_exit_group, SYS_close, SYS_nanosleep, SYS_clock_nanosleep, SYS_rt_sigprocmask), 0);
    spin_without_calls();
    sigset_t all;
    sigfillset(&all);
    CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0 && usleep(1000) == 0);
    for (int number = 3; number < 5000; number++)
        close(number);
    exit(0);
}

static void strict_mode(void)
{
    int ends[2];

    CHECK(pipe(ends) == 0);
    burn_before_strict_mode();
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0) /* as under any filter */
        return;
    spin_without_calls();
    CHECK(write(ends[1], "x", 1) == 1 && read(ends[0], &(char){0}, 1) == 1);
    syscall(SYS_exit, 0);
}

static void *work_until_confined(void *unused)
{
    while (!is_confined)
        spin_once();
    spin_without_calls();
    return unused;
}

static void every_thread(void)
{
    pthread_t threads[3];

    start_threads(threads, COUNT(threads), 0, work_until_confined);
    spin(0.03);
    allow_only(LIST(SYS_exit_group, SYS_exit, SYS_futex, SYS_madvise, SYS_rt_sigprocmask,
                    SYS_rt_sigreturn, SYS_munmap),
               SECCOMP_FILTER_FLAG_TSYNC);
    is_confined = 1;
    join_threads(threads, COUNT(threads));
}

static void note_signal(int number)
{
    stack_t stack;

    handled = number == SIGUSR1 && sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_ONSTACK &&
              stack.ss_size == 100 << 10;
}

static void own_signals(void)
{
    const pid_t pid = getpid();

    CHECK(sigaltstack(&(stack_t){guarded_stack(100 << 10), 0, 100 << 10}, NULL) == 0);
    handle_signal(SIGUSR1, note_signal, SA_ONSTACK);
    allow_only(LIST(SYS_kill, SYS_rt_sigreturn, SYS_sigaltstack, SYS_write, SYS_exit_group), 0);
    CHECK(kill(pid, SIGUSR1) == 0 && handled);
    kill(pid, SIGTERM);
}

static void next_program(void)
{
    kill_on(LIST(SYS_rt_sigreturn, SYS_timer_create, SYS_setitimer, SYS_gettid, SYS_sigaltstack));
    execl(SELF, "confined", "work", (char *)NULL);
    _exit(2);
}

/* As bubblewrap starts its child. */
static int cloned(void *unused)
{
    (void)unused;
    next_program();
    return 2;
}

BURN void burn_after_children(void)
{
    spin(0.2);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "work") == 0) {
        spin_without_calls();
        return 0;
    }
    CHECK(exited_with(status_of(allow_list), 0));
    CHECK(exited_with(status_of(strict_mode), 0));
    CHECK(exited_with(status_of(every_thread), 0));
    CHECK(killed_by(status_of(own_signals), SIGTERM));
    CHECK(exited_with(status_of(next_program), 0));
    for (int shares = 0; shares <= 1; shares++) {
        const int flags = SIGCHLD | (shares ? CLONE_VM | CLONE_VFORK : 0);
        const pid_t child = clone(cloned, guarded_stack(1 << 20) + (1 << 20), flags, NULL);
        CHECK(child > 0 && exited_with(wait_status(child), 0));
    }
    burn_after_children();
    return ok();
}
