#include "signal/program/thread_sync.h"

#include "signal/guard/guard.h"
#include "signal/program/actions.h"
#include "signal/program/alternate_stack.h"
#include "signal/program/interrupted_call.h"
#include "signal/program/sigprof.h"

/* glibc's own signal for setuid, which it lets no thread block. */
enum { SIGSETXID = 33 };

static struct kernel_action glibcs;

/* The return from the handler sets the mask and the alternate stack from the context. */
static void take_in(void *argument)
{
    ucontext_t *const context = argument;
    const stack_t found = context->uc_stack;
    uint64_t *const mask = signal_bits(&context->uc_sigmask);
    const bool is_in_use =
        *arch_register(context, REGISTER_SP) - (uintptr_t)found.ss_sp < found.ss_size;

    *mask = program_sigprof_adopt_mask(*mask);
    if (!is_in_use && !((unsigned)found.ss_flags & SS_AUTODISARM) &&
        !alternate_stack_is_ours(current_thread)) {
        alternate_stack_take_over(current_thread);
        sys(sigaltstack, NULL, &context->uc_stack);
        context->uc_stack.ss_flags = 0;
    }
}

static void on_thread_sync(int number, siginfo_t *info, void *context)
{
    guard_drop(context);
    if (info->si_code != SI_QUEUE || info->si_ptr != &glibcs) {
        glibcs.handler(number, info, context);
        return;
    }
    if (current_thread)
        thread_run_on_own_stack(take_in, context);
    interrupted_call_undo(context);
}

/* glibc has a handler by the time that there is a second thread. */
static bool stand_before_glibc(void)
{
    if (glibcs.flags & SA_SIGINFO)
        return true;
    sys(rt_sigaction, SIGSETXID, NULL, &glibcs, sizeof glibcs.mask);
    const struct kernel_action ours = {on_thread_sync, glibcs.flags, glibcs.restorer, ALL_SIGNALS};

    return glibcs.flags & SA_SIGINFO &&
           sys(rt_sigaction, SIGSETXID, &ours, NULL, sizeof ours.mask) == 0;
}

uint64_t thread_sync_all(uint64_t mask)
{
    siginfo_t info = {.si_signo = SIGSETXID, .si_code = SI_QUEUE};

    info.si_ptr = &glibcs;
    lock_take(&threads_lock);
    if (thread_count() > (current_thread != NULL) && stand_before_glibc()) {
        FOR_EACH_THREAD (thread) {
            if (thread != current_thread)
                sys(rt_tgsigqueueinfo, sys(getpid), thread->tid, SIGSETXID, &info);
        }
    }
    lock_release(&threads_lock);
    if (!current_thread)
        return mask;
    alternate_stack_take_over(current_thread);
    return program_sigprof_adopt_mask(mask);
}
