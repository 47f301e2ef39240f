#include "lifecycle/confinement.h"

#include <fcntl.h>
#include <linux/seccomp.h>

#include "lifecycle/control.h"
#include "lifecycle/environment.h"
#include "lifecycle/handlers.h"
#include "lifecycle/threads.h"
#include "signal/base/seccomp.h"
#include "signal/clock/clocks.h"
#include "signal/guard/dispatch.h"
#include "signal/guard/guard.h"
#include "signal/program/actions.h"
#include "signal/record/drain.h"
#include "signal/record/file/output.h"
#include "signal/sample/handler.h"
#include "signal/unwind/modules/modules.h"

/* `program` is NULL for the filters that have been added. */
static bool allows(const struct sock_fprog *program, const struct system_call *call)
{
    return (program ? sandbox_verdict_of(*program, call) : sandbox_verdict(call)) == CALL_ALLOWED;
}

/* What it takes to sample, to let a fatal signal kill, and to detach before a stricter filter. The
 * library can do without any other call. Filters seldom look at the arguments that are left out. */
static bool leaves_sampling(const struct sock_fprog *program)
{
    const long pid = sys(getpid), tid = sys(gettid), somewhere = (long)&program;
    const struct system_call needed[] = {
        *SYSTEM_CALL(rt_sigreturn, 0),
        *SYSTEM_CALL(rt_sigprocmask, SIG_BLOCK, somewhere, somewhere, sizeof(uint64_t)),
        *SYSTEM_CALL(rt_sigprocmask, SIG_UNBLOCK, somewhere, somewhere, sizeof(uint64_t)),
        *SYSTEM_CALL(rt_sigprocmask, SIG_SETMASK, somewhere, somewhere, sizeof(uint64_t)),
        *SYSTEM_CALL(rt_sigaction, SIGPROF, somewhere, somewhere, sizeof(uint64_t)),
        *SYSTEM_CALL(rt_sigaction, SIGTERM, somewhere, somewhere, sizeof(uint64_t)),
        *SYSTEM_CALL(rt_sigtimedwait, somewhere, somewhere, somewhere, sizeof(uint64_t)),
        *SYSTEM_CALL(sigaltstack, somewhere, somewhere),
        *SYSTEM_CALL(tgkill, pid, tid, SIGTERM),
        *SYSTEM_CALL(getpid, 0),
        *SYSTEM_CALL(gettid, 0),
        *SYSTEM_CALL(futex, somewhere, FUTEX_WAIT_PRIVATE),
        *SYSTEM_CALL(futex, somewhere, FUTEX_WAKE_PRIVATE, 1),
        *SYSTEM_CALL(clock_gettime, CLOCK_MONOTONIC, somewhere),
        *SYSTEM_CALL(clock_gettime, CLOCK_PROCESS_CPUTIME_ID, somewhere),
        *SYSTEM_CALL(clock_gettime, thread_clock((pid_t)tid, CPU_CLOCK_EXACT), somewhere),
        *SYSTEM_CALL(timer_delete, 0),
        *SYSTEM_CALL(munmap, somewhere, PAGE_BYTES),
    };

    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) {
        if (!allows(program, &needed[i]))
            return false;
    }
    return true;
}

static bool leaves_guard(const struct sock_fprog *program)
{
    const long somewhere = (long)&program;

    return allows(program, SYSTEM_CALL(prctl, SET_DISPATCH)) &&
           allows(program, SYSTEM_CALL(timer_settime, 0, 0, somewhere)) &&
           allows(program,
                  SYSTEM_CALL(rt_tgsigqueueinfo, sys(getpid), sys(gettid), SIGPROF, somewhere));
}

static bool leaves_output(const struct sock_fprog *program)
{
    const long file = held_file_number(), somewhere = (long)&program;

    if (held_file()->is_socket && !(allows(program, SYSTEM_CALL(sendmsg, file, somewhere)) &&
                                    allows(program, SYSTEM_CALL(recvfrom, file, somewhere))))
        return false;
    return allows(program, SYSTEM_CALL(fstat, file, somewhere)) &&
           allows(program, SYSTEM_CALL(write, file, somewhere, PAGE_BYTES)) &&
           (file >= 0 || allows(program, SYSTEM_CALL(openat, AT_FDCWD, somewhere, O_RDWR)));
}

/* Does now what may not be allowed later. */
static void prepare(void)
{
    const uint64_t mask = sys_block_signals();

    drain_secure_output();
    modules_meet_program();
    lock_take(&threads_lock);
    if (session->mode != MODE_ITIMER)
        clocks_leave_itimer();
    lock_release_and_restore(&threads_lock, mask);
}

static void detach(struct confinement *confinement)
{
    confinement->had_handlers = program_actions_are_fronted();
    confinement->has_detached = session_is_ours();
    if (confinement->has_detached) {
        guard_forbid(NOTE_NO_DISPATCH);
        confinement->state = control_detach();
    }
    handlers_step_out();
    if (confinement->has_detached)
        session_set_detached(true);
    if (session->is_detached)
        threads_release_caller();
}

static bool is_readable(const struct sock_fprog *program)
{
    return memory_is_readable((uintptr_t)program) &&
           memory_is_readable((uintptr_t)&program->filter) && program->len > 0 &&
           program->len <= BPF_MAXINSNS && memory_is_readable((uintptr_t)program->filter) &&
           memory_is_readable((uintptr_t)&program->filter[program->len - 1]);
}

static struct confinement forbid_all_calls(struct sandbox_scope scope)
{
    static struct sock_filter kill = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD);
    struct confinement confinement = {0};

    detach(&confinement);
    sys_avoid_vdso(); /* strict mode takes the time-stamp counter too */
    confinement.filter = sandbox_add((struct sock_fprog){1, &kill}, scope);
    return confinement;
}

struct confinement confinement_of_all_calls(void)
{
    return forbid_all_calls((struct sandbox_scope){.ends_at_exec = true});
}

struct confinement confinement_by_filter(const struct sock_fprog *program, bool binds_all_threads)
{
    const bool is_ours = session_is_ours();
    const struct sandbox_scope scope = {
        binds_all_threads, .spared = is_ours || session->is_detached ? 0 : session->pid};
    struct confinement confinement = {0};

    /* Without one, the program only asks what the kernel can do. */
    if (!program)
        return confinement;
    if (!is_readable(program)) /* or an earlier filter keeps us from asking */
        return memory_is_readable((uintptr_t)&scope) ? confinement : forbid_all_calls(scope);

    const bool is_on = is_ours && session->state != SESSION_OFF;
    if (is_on)
        prepare();
    seccomp_distrust();
    if (is_ours && !leaves_guard(program))
        guard_forbid(NOTE_NO_DISPATCH);
    if (!leaves_sampling(program) || (is_on && !leaves_output(program)))
        detach(&confinement);
    confinement.filter = sandbox_add(*program, scope);
    if (!confinement.filter && !confinement.has_detached)
        detach(&confinement);
    if (is_on && binds_all_threads) /* one may have been let through to a call a moment ago */
        handler_await_all();
    return confinement;
}

void confinement_cancel(struct confinement confinement)
{
    const int saved_errno = errno;

    if (confinement.filter)
        sandbox_retract(confinement.filter);
    if (confinement.has_detached) {
        session_set_detached(false);
        threads_adopt_caller();
        if (confinement.had_handlers)
            handlers_step_in();
        control_reattach(confinement.state);
    }
    errno = saved_errno;
}

bool confinement_inherit(void)
{
    if (!sandbox_inherit(environment_get(SANDBOX_VARIABLE)))
        return false;
    if (sys_gate && !leaves_guard(NULL))
        guard_forbid(NOTE_NO_DISPATCH);
    return !sys_gate || leaves_sampling(NULL);
}
