/* Children add filters that leave what sampling needs, or that the kernel refuses. They are sampled
 * on, as are their threads, forks and next programs. */
#include "parts/sandbox.h"

BURN void burn_under_allow_list(void)
{
    spin(0.2);
}

BURN void burn_in_confined_thread(void)
{
    spin(0.2);
}

BURN void burn_in_confined_fork(void)
{
    spin(0.2);
}

BURN void burn_in_next_program(void)
{
    spin(0.2);
}

BURN void burn_in_shell_command(void)
{
    spin(0.2);
}

BURN void burn_after_refusal(void)
{
    spin(0.2);
}

static void *worker(void *unused)
{
    burn_in_confined_thread();
    return unused;
}

static void allow_list(void)
{
    allow_only(LIST(CALLS_OF_SAMPLING, SYS_exit_group, SYS_exit, SYS_clone, __NR_clone3, SYS_wait4,
                    SYS_mprotect, SYS_madvise, __NR_rseq, SYS_set_robust_list, SYS_brk,
                    SYS_getrandom),
               SECCOMP_FILTER_FLAG_TSYNC);
    burn_under_allow_list();
    CHECK(exited_with(status_of(burn_in_confined_fork), 0));
    run_threads(1, worker);
    raise(SIGTERM);
}

static void deny_list(void)
{
    char path[PATH_MAX], *command;

    CHECK(realpath(SELF, path) && asprintf(&command, "'%s' shell", path) > 0);
    kill_on(LIST(SYS_setitimer, SYS_getitimer, SYS_prctl, SYS_uname, SYS_getrusage, SYS_readlinkat,
                 SYS_rt_sigpending, SYS_perf_event_open, SYS_process_vm_writev, __NR_close_range));
    CHECK(system(command) == 0);
    execl(path, "confined", "exec", (char *)NULL);
    _exit(2);
}

static void refused(void)
{
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) == -1 && errno == EFAULT);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, 8) == -1 && errno == EFAULT);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) == -1 && errno == EINVAL);
    CHECK(try_filter(LIST(SYS_exit), SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS, 1 << 30) == -1 &&
          errno == EINVAL);
    burn_after_refusal();
    raise(SIGTERM);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        (strcmp(argv[1], "exec") == 0 ? burn_in_next_program : burn_in_shell_command)();
        return 0;
    }
    CHECK(killed_by(status_of(allow_list), SIGTERM));
    CHECK(exited_with(status_of(deny_list), 0));
    CHECK(killed_by(status_of(refused), SIGTERM));
    return ok();
}
