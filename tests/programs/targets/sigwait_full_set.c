/* Blocks every signal and collects them in one place, first with sigwait and then with signalfd,
 * while work goes on. Only the signals that the program sent ever arrive. */
#include "target.h"
#include <sys/signalfd.h>

BURN void burn_then_signal(void)
{
    spin(0.2);
    CHECK(kill(getpid(), SIGUSR1) == 0);
}

static void *worker(void *unused)
{
    burn_then_signal();
    return unused;
}

int main(void)
{
    sigset_t all;
    pthread_t thread;
    sigfillset(&all);
    CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);

    int number;
    start_threads(&thread, 1, 0, worker);
    CHECK(sigwait(&all, &number) == 0 && number == SIGUSR1);
    join_threads(&thread, 1);

    struct signalfd_siginfo info;
    int signals = signalfd(-1, &all, 0);
    start_threads(&thread, 1, 0, worker);
    CHECK(read(signals, &info, sizeof info) == sizeof info && info.ssi_signo == SIGUSR1);
    join_threads(&thread, 1);

    struct timespec no_wait = {0, 0};
    burn_then_signal();
    CHECK(sigtimedwait(&all, NULL, &no_wait) == SIGUSR1);
    CHECK(sigtimedwait(&all, NULL, &no_wait) == -1 && errno == EAGAIN);
    return ok();
}
