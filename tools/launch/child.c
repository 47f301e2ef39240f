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

static int wait_for(pid_t child)
{
    siginfo_t info;
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        const int number = sigwaitinfo(&held, &info);
        if (number < 0 || number == SIGCHLD)
            continue;
        note_signal(number);
        /* The terminal's keys reach the child by themselves, but a hang-up may not. */
        if (info.si_code != SI_KERNEL || number == SIGHUP)
            kill(child, number);
    }
    return status;
}

static void take_pending_signals(void)
{
    for (int number; (number = sigtimedwait(&held, NULL, &(struct timespec){0})) > 0;)
        note_signal(number);
}

int child_run(int (*body)(const void *context), const void *context)
{
    take_pending_signals();
    if (ending_signal)
        return W_EXITCODE(0, ending_signal);

    fflush(NULL);
    const pid_t child = fork();
    if (child < 0) {
        complain("cannot start a process: %s", strerror(errno));
        return W_EXITCODE(EXIT_FAILURE, 0);
    }
    if (child == 0) {
        signal(SIGCHLD, given_child_action);
        sigprocmask(SIG_SETMASK, &given_mask, NULL);
        exit(body(context));
    }
    const int status = wait_for(child);
    take_pending_signals();
    return status ? status : W_EXITCODE(0, ending_signal);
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
