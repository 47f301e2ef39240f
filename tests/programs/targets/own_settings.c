/* Asks for its signal actions, mask, alternate stack and timer, as language runtimes do before they
 * decide what to install. It sees only what it set itself. */
#include "target.h"

BURN void burn_between_questions(void)
{
    spin(0.15);
}

static void handler(int number)
{
    (void)number;
}

static void check_untouched(void)
{
    struct sigaction action;
    struct itimerval timer;
    sigset_t signals;
    stack_t stack;

    for (int number = 1; number < NSIG; number++) {
        if (sigaction(number, NULL, &action) == 0)
            CHECK((action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) &&
                  action.sa_flags == 0 && !sigismember(&action.sa_mask, SIGHUP));
    }
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE && !stack.ss_sp);
    CHECK(getitimer(ITIMER_PROF, &timer) == 0 && !timerisset(&timer.it_value));
    sigemptyset(&signals);
    CHECK(sigpending(&signals) == 0 && sigisemptyset(&signals));
}

static void check_round_trip(int number, int flags)
{
    const int visible = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_RESETHAND | SA_NODEFER;
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, seen;

    sigaddset(&action.sa_mask, SIGPROF);
    CHECK(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &seen) == 0);
    CHECK(seen.sa_handler == handler && (seen.sa_flags & visible) == flags);
    CHECK(sigismember(&seen.sa_mask, SIGPROF) && !sigismember(&seen.sa_mask, SIGHUP));
    CHECK(raise(number) == 0);
    CHECK(signal(number, SIG_DFL) == (flags & SA_RESETHAND ? SIG_DFL : handler));
}

static void *in_thread(void *unused)
{
    check_untouched();
    burn_between_questions();
    return unused;
}

int main(void)
{
    static const int numbers[] = {SIGPROF, SIGTERM, SIGCHLD};
    static const int flags[] = {0, SA_ONSTACK, SA_RESTART | SA_NODEFER, SA_RESETHAND};

    check_untouched();
    burn_between_questions();
    run_threads(1, in_thread);
    for (int i = 0; i < COUNT(numbers) * COUNT(flags); i++)
        check_round_trip(numbers[i % COUNT(numbers)], flags[i / COUNT(numbers)]);
    CHECK(signal(SIGKILL, handler) == SIG_ERR && errno == EINVAL);
    CHECK(sigaltstack(&(stack_t){.ss_sp = &errno, .ss_size = 1}, NULL) == -1 && errno == ENOMEM);
    return ok();
}
