#include "launch/child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "launch/group_probe.h"

static sigset_t held, given_mask;
static sighandler_t given_child_action;
static int ending_signal;

void child_hold_signals(void)
{
    sigfillset(&held);
    sigprocmask(SIG_BLOCK, &held, &given_mask);
    given_child_action = signal(SIGCHLD, SIG_DFL); /* if it is ignored, statuses are thrown away */
}

void child_release_signals(void)
{
    signal(SIGCHLD, given_child_action);
    sigprocmask(SIG_SETMASK, &given_mask, NULL);
}

static void note_signal(int number)
{
    struct sigaction action;

    if ((number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
        sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        ending_signal = number;
}

static void take_default_action(int number)
{
    const sighandler_t action = signal(number, SIG_DFL);
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    signal(number, action);
}

/* The kernel also names us as the sender of SIGPIPE and SIGXFSZ for our own writes. */
static bool is_from(const siginfo_t *info, pid_t pid)
{
    return (info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_TKILL) &&
           info->si_pid == pid;
}

static void send_on(pid_t pid, const siginfo_t *info)
{
    if (info->si_code == SI_QUEUE)
        sigqueue(pid, info->si_signo, info->si_value);
    else
        kill(pid, info->si_signo);
}

static void relay(pid_t child, struct group_probe probe, const siginfo_t *info)
{
    const bool is_childs_news = info->si_signo == SIGCHLD && info->si_code > 0;

    if (is_childs_news || is_from(info, getpid()) || is_from(info, probe.pid))
        return;
    const bool is_to_group = group_probe_saw(probe, info->si_signo);
    if (is_from(info, child)) {
        /* As a server tells its parent that it is ready. Outside our namespace, ours has pid 0. */
        if (!is_to_group && getppid() > 0)
            send_on(getppid(), info);
        return;
    }
    note_signal(info->si_signo);
    if (!is_to_group || getpgid(child) != getpgrp())
        send_on(child, info);
}

/* To stop would discard a SIGCONT that is yet to be passed on. */
static void stop_with_child(struct group_probe probe, int number)
{
    sigset_t pending;

    group_probe_wake_with_child(probe);
    if (sigpending(&pending) == 0 && !sigismember(&pending, SIGCONT))
        take_default_action(number);
}

int child_wait(pid_t child)
{
    const struct group_probe probe = group_probe_start(child);
    int status = 0;

    for (bool is_over = false; !is_over;) {
        siginfo_t info;
        if (sigwaitinfo(&held, &info) > 0)
            relay(child, probe, &info);
        const pid_t changed = waitpid(child, &status, WNOHANG | WUNTRACED);
        is_over = changed < 0 || (changed > 0 && !WIFSTOPPED(status));
        if (changed > 0 && !is_over)
            stop_with_child(probe, WSTOPSIG(status));
    }
    /* What a child sent with its last breath is not for us. */
    for (siginfo_t info; sigtimedwait(&held, &info, &(struct timespec){0}) > 0;) {
        if (is_from(&info, child))
            relay(child, probe, &info);
        else
            note_signal(info.si_signo);
    }
    group_probe_stop(probe);
    return status;
}

bool child_was_asked_to_end(void)
{
    for (int number; (number = sigtimedwait(&held, NULL, &(struct timespec){0})) > 0;) {
        if (number == SIGTSTP)
            take_default_action(number);
        note_signal(number);
    }
    return ending_signal;
}

void child_forget_signals(void)
{
    while (sigtimedwait(&held, NULL, &(struct timespec){0}) > 0)
        continue;
}

pid_t child_start(int (*body)(const void *context), const void *context)
{
    fflush(NULL);
    const pid_t child = fork();

    if (child < 0)
        complain("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        child_release_signals();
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
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* a core of ours would overwrite the child's */
    take_default_action(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}
