/* Blocks SIGPROF, and lets it in only through the mask of a wait. */
#include "target.h"
#include <poll.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

static volatile sig_atomic_t handled;
static sigset_t none, only;

static void note(int number)
{
    (void)number;
    handled++;
}

#define CHECK_RELEASES(wait)                                                                       \
    do {                                                                                           \
        handled = 0;                                                                               \
        CHECK(kill(getpid(), SIGPROF) == 0 && handled == 0);                                       \
        CHECK((wait) == -1 && errno == EINTR && handled == 1);                                     \
    } while (0)

/* A tick that is let in by the mask must not end the wait. Most of this is kernel time, which
 * an ordinary user does not see out of process. */
BURN void burn_between_waits(void)
{
    FOR_CPU (1)
        CHECK(ppoll(NULL, 0, &(struct timespec){0}, &none) == 0);
}

int main(void)
{
    const int epoll = epoll_create1(0);
    struct timespec length = {10, 0};
    struct epoll_event event;

    sigaddset(&only, SIGPROF);
    handle_signal(SIGPROF, note, 0);
    CHECK(sigprocmask(SIG_BLOCK, &only, NULL) == 0);
    CHECK_RELEASES(sigsuspend(&none));
    CHECK_RELEASES(ppoll(NULL, 0, &length, &none));
    CHECK_RELEASES(pselect(0, NULL, NULL, NULL, &length, &none));
    CHECK_RELEASES(epoll_pwait(epoll, &event, 1, 10000, &none));
    CHECK_RELEASES(syscall(SYS_ppoll, NULL, 0, &length, &none, 8));
    burn_between_waits();

    handled = 0;
    CHECK(raise(SIGPROF) == 0 && ppoll(NULL, 0, &(struct timespec){0, 1000}, &only) == 0 &&
          !handled);

    const pid_t child = checked_fork();
    if (child == 0) {
        signal(SIGPROF, SIG_DFL);
        raise(SIGPROF);
        _exit(ppoll(NULL, 0, &length, &none));
    }
    CHECK(killed_by(wait_status(child), SIGPROF));
    return ok();
}
