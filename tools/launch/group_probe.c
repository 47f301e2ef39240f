#include "launch/group_probe.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/proc.h"
#include "launch/let_go.h"

/* A request is a signal's number, or this. */
enum { WAKE_WITH_CHILD = 0 };

enum { STOP_CHECK_MS = 50 };

/* `timeout` and systemd ask the main process to end, and a moment later all the others. */
enum { END_GRACE_NS = 20 * 1000 * 1000 };

static bool take_pending(int number, long wait_ns)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    return sigtimedwait(&only, NULL, &(struct timespec){0, wait_ns}) == number;
}

/* Or `pkill sampler` would look like a signal to the group. */
static void take_another_name(void)
{
    static const char name[] = "(probe)";
    FILE *arguments = proc_open((uint32_t)getpid(), "cmdline");
    size_t size = 0;

    while (arguments && getc(arguments) != EOF)
        size++;
    if (arguments)
        fclose(arguments);
    memset(program_invocation_name, 0, size);
    snprintf(program_invocation_name, size, "%s", name);
    prctl(PR_SET_NAME, name);
}

static void wake_with_child(int socket, pid_t parent, pid_t child)
{
    while (poll(&(struct pollfd){socket, POLLIN, 0}, 1, STOP_CHECK_MS) == 0) {
        if (!proc_is_stopped((uint32_t)child) && proc_is_stopped((uint32_t)parent))
            kill(parent, SIGCONT);
    }
}

static void serve(int socket, pid_t parent, pid_t child)
{
    take_another_name();
    let_go_of_all_but(socket);
    for (unsigned char request; read(socket, &request, 1) == 1;) {
        if (request == WAKE_WITH_CHILD) {
            wake_with_child(socket, parent, child);
            continue;
        }
        const bool is_end = request == SIGTERM || request == SIGINT || request == SIGHUP;
        send(socket, &(bool){take_pending(request, is_end ? END_GRACE_NS : 0)}, 1, MSG_NOSIGNAL);
    }
}

struct group_probe group_probe_start(pid_t child)
{
    const pid_t parent = getpid();
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct group_probe){-1, -1};
    const pid_t pid = fork();
    if (pid == 0) {
        serve(ends[1], parent, child);
        _exit(0);
    }
    close(ends[1]);
    return (struct group_probe){pid, ends[0]};
}

static bool ask(struct group_probe probe, int number)
{
    bool answer = false;

    return send(probe.socket, &(unsigned char){(unsigned char)number}, 1, MSG_NOSIGNAL) == 1 &&
           read(probe.socket, &answer, 1) == 1 && answer;
}

/* The kernel signals a group's newest member first, so the probe is never behind us. */
bool group_probe_saw(struct group_probe probe, int number)
{
    /* SIGSTOP to the group, and SIGCONT to us alone, leave the probe stopped. */
    const bool is_stopped = probe.pid > 0 && proc_is_stopped((uint32_t)probe.pid);

    if (is_stopped && kill(probe.pid, SIGCONT) == 0)
        ask(probe, SIGCONT);
    const bool saw = ask(probe, number);
    /* The probe's one pending signal may stand for two, of which we have taken the first. */
    while (saw && number < SIGRTMIN && take_pending(number, 0))
        ask(probe, number);
    return saw;
}

void group_probe_wake_with_child(struct group_probe probe)
{
    send(probe.socket, &(unsigned char){WAKE_WITH_CHILD}, 1, MSG_NOSIGNAL);
}

void group_probe_stop(struct group_probe probe)
{
    close(probe.socket);
    if (probe.pid > 0 && kill(probe.pid, SIGKILL) == 0)
        waitpid(probe.pid, NULL, 0);
}
