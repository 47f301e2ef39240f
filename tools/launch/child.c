#include "launch/child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"

static sigset_t held, given_mask;
static sighandler_t given_child_action;
static int ending_signal;

void child_hold_signals(void)
{
    /* The terminal stops and continues us along with the child. */
    static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};

    sigfillset(&held);
    for (size_t i = 0; i < LENGTH(job_control); i++)
        sigdelset(&held, job_control[i]);
    sigprocmask(SIG_BLOCK, &held, &given_mask);
    given_child_action = signal(SIGCHLD, SIG_DFL); /* if it is ignored, statuses are thrown away */
}

static void note_signal(int number)
{
    struct sigaction action;

    if ((number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
        sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        ending_signal = number;
}

static void pass_down(pid_t child, int number, const siginfo_t *info)
{
    if (number < 0 || number == SIGCHLD)
        return;
    note_signal(number);
    /* The terminal's keys reach the child by themselves, but a hang-up may not. */
    if (info->si_code != SI_KERNEL || number == SIGHUP)
        kill(child, number);
}

int child_wait(pid_t child)
{
    siginfo_t info;
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0)
        pass_down(child, sigwaitinfo(&held, &info), &info);
    return status;
}

bool child_has_ended(pid_t child, int *status)
{
    siginfo_t info;

    for (int number; (number = sigtimedwait(&held, &info, &(struct timespec){0})) > 0;)
        pass_down(child, number, &info);
    return waitpid(child, status, WNOHANG) != 0;
}

bool child_was_asked_to_end(void)
{
    for (int number; (number = sigtimedwait(&held, NULL, &(struct timespec){0})) > 0;)
        note_signal(number);
    return ending_signal;
}

pid_t child_start(int (*body)(const void *context), const void *context)
{
    fflush(NULL);
    const pid_t child = fork();

    if (child < 0)
        complain("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        signal(SIGCHLD, given_child_action);
        sigprocmask(SIG_SETMASK, &given_mask, NULL);
        exit(body(context));
    }
    return child;
}

int child_run(int (*body)(const void *context), const void *context)
{
    if (child_was_asked_to_end())
        return W_EXITCODE(0, ending_signal);

    const pid_t child = child_start(body, context);
    const int status = child < 0 ? W_EXITCODE(EXIT_FAILURE, 0) : child_wait(child);
    return child_was_asked_to_end() && !status ? W_EXITCODE(0, ending_signal) : status;
}

int child_try(int (*body)(void))
{
    const sighandler_t action = signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    int status = W_EXITCODE(errno, 0);

    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        _exit(body());
    }
    if (child > 0)
        waitpid(child, &status, 0);
    signal(SIGCHLD, action);
    return status;
}

int child_pass_on(int wait_status)
{
    sigset_t fatal;

    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* a core of ours would overwrite the child's */
    signal(WTERMSIG(wait_status), SIG_DFL);
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(wait_status));
    raise(WTERMSIG(wait_status));
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    return 128 + WTERMSIG(wait_status);
}
