/* Sends itself SIGPROF while it has that signal blocked. The signal waits, is seen to be pending,
 * and arrives once: on unblocking, in sigsuspend, in sigwaitinfo, in another thread, by signalfd.
 */
#include "target.h"
#include <sys/signalfd.h>

static volatile sig_atomic_t received;
static sigset_t only_sigprof;

BURN void burn_with_sigprof_pending(void)
{
    spin(0.1);
}

static void count(int number, siginfo_t *info, void *context)
{
    (void)context;
    CHECK(number == SIGPROF && info->si_code == SI_USER && info->si_pid == getpid());
    received++;
}

static void send_while_blocked(void)
{
    sigset_t pending;
    received = 0;
    CHECK(sigprocmask(SIG_BLOCK, &only_sigprof, NULL) == 0 && kill(getpid(), SIGPROF) == 0);
    burn_with_sigprof_pending();
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGPROF) && received == 0);
}

static void *wait_for_it(void *unused)
{
    int number;
    CHECK(sigwait(&only_sigprof, &number) == 0 && number == SIGPROF);
    return unused;
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = count, .sa_flags = SA_SIGINFO};
    struct signalfd_siginfo read_info;
    sigset_t none;
    siginfo_t info;
    pthread_t thread;

    sigemptyset(&none);
    sigaddset(&only_sigprof, SIGPROF);
    CHECK(sigaction(SIGPROF, &action, NULL) == 0);
    CHECK(kill(getpid(), SIGPROF) == 0 && received == 1);

    send_while_blocked();
    CHECK(sigprocmask(SIG_UNBLOCK, &only_sigprof, NULL) == 0 && received == 1);
    send_while_blocked();
    CHECK(sigsuspend(&none) == -1 && errno == EINTR && received == 1);
    send_while_blocked();
    CHECK(sigwaitinfo(&only_sigprof, &info) == SIGPROF && info.si_pid == getpid());

    start_threads(&thread, 1, 0, wait_for_it);
    usleep(10000);
    CHECK(kill(getpid(), SIGPROF) == 0);
    join_threads(&thread, 1);

    const int signals = signalfd(-1, &only_sigprof, SFD_NONBLOCK);
    CHECK(kill(getpid(), SIGPROF) == 0);
    spin(0.02);
    CHECK(read(signals, &read_info, sizeof read_info) > 0 && read_info.ssi_code == SI_USER);
    CHECK(read(signals, &read_info, sizeof read_info) == -1 && errno == EAGAIN);
    CHECK(sigprocmask(SIG_UNBLOCK, &only_sigprof, NULL) == 0 && received == 0);
    burn_with_sigprof_pending();
    return ok();
}
