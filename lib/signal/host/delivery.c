#include "signal/host/delivery.h"

#include "signal/host/actions.h"
#include "signal/host/alternate_stack.h"
#include "signal/host/ending.h"
#include "signal/host/interrupted_call.h"
#include "signal/host/sigprof.h"
#include "signal/state/session.h"

/* The signal is sent again and arrives as this handler returns, so that a core dump shows the
 * program where it was. */
static void die(const siginfo_t *info, ucontext_t *context, enum entry entry)
{
    sys_block_signals();
    ending_announce_death(info->si_signo);
    sys_set_action(info->si_signo, &(struct sigaction){.sa_handler = SIG_DFL});
    sys_resend_signal(info);
    if (entry == ENTERED_BY_CALL)
        sys_change_mask(SIG_UNBLOCK, SIGNAL_BIT(info->si_signo));
    else
        *signal_bits(&context->uc_sigmask) &= ~SIGNAL_BIT(info->si_signo);
}

/* Go asks the kernel directly for the alternate stack, finds ours, and insists on running there.
 * Its mark is one handler for everything, SIGURG included, that blocks all signals. */
static bool expects_our_stack(struct host_action action)
{
    return action.handler == host_action_get(SIGURG).handler && action.flags & SA_ONSTACK &&
           (action.mask | UNBLOCKABLE_SIGNALS) == ALL_SIGNALS;
}

/* Where the kernel would have ended the signal frame, had our stack not been there; or 0 to leave
 * the frame where it is. */
static uintptr_t rightful_frame_end(const struct thread *thread, struct host_action action,
                                    const ucontext_t *context)
{
    const uintptr_t frame = arch_signal_frame(context);
    const uintptr_t interrupted = *arch_register(context, REGISTER_SP);

    if (!thread || !range_holds(thread->own_stack, frame) ||
        range_holds(thread->own_stack, interrupted))
        return 0;

    const stack_t chosen = alternate_stack_of(thread);
    const uintptr_t low = (uintptr_t)chosen.ss_sp;
    const struct address_range alternate = {low, low + chosen.ss_size};
    uintptr_t end = interrupted - RED_ZONE_BYTES;
    if (alternate.high == low && expects_our_stack(action))
        return 0;
    if (action.flags & SA_ONSTACK && alternate.high > low && !range_holds(alternate, end)) {
        if (alternate.high - low < thread->own_stack.high - frame + SIGNAL_FRAME_ALIGNMENT)
            return 0;
        end = alternate.high;
    }
    return end & -(uintptr_t)SIGNAL_FRAME_ALIGNMENT;
}

static uint64_t mask_for_handler(int number, struct host_action action, const ucontext_t *context)
{
    const uint64_t interrupted = *signal_bits(&context->uc_sigmask);
    const uint64_t mask =
        interrupted | action.mask | (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));

    if (number == SIGPROF || !(action.mask & ~interrupted & SIGNAL_BIT(SIGPROF)))
        return mask;
    host_sigprof_block_in_handler(interrupted, mask & ~SIGNAL_BIT(SIGPROF));
    return mask & ~SIGNAL_BIT(SIGPROF);
}

static void enter_from_own_stack(int number, siginfo_t *info, ucontext_t *context,
                                 struct host_action action, uint64_t mask)
{
    const struct thread *thread = current_thread;
    const uintptr_t end = rightful_frame_end(thread, action, context);

    if (!(action.flags & SA_RESTART) && (number == SIGPROF || number == session->toggle_signal))
        interrupted_call_fail(context);
    if (end == 0) {
        sys_restore_signals(mask);
        return;
    }
    /* After a stack overflow, the kernel would have found no room either. */
    const uintptr_t size = thread->own_stack.high - arch_signal_frame(context);
    if (number == SIGSEGV && !memory_is_readable(end - size))
        ending_announce(ENDED_BY_SIGNAL, SIGSEGV);
    arch_deliver_at(end, thread->own_stack.high, number, info, context, action.handler, mask);
}

void host_deliver(int number, siginfo_t *info, ucontext_t *context, enum entry entry)
{
    const struct host_action action = host_action_get(number);

    if (!host_action_has_handler(action)) {
        if (host_action_is_default(action) && host_action_default_is_fatal(number))
            die(info ? info : &(siginfo_t){.si_signo = number}, context, entry);
        return;
    }
    if ((unsigned)action.flags & SA_RESETHAND && session_is_ours())
        host_action_reset(number);
    /* Should the handler return, abort() ends the process by a way that we cannot see. */
    if (number == SIGABRT)
        ending_announce(ENDED_BY_SIGNAL, SIGABRT);

    if (entry != ENTERED_BY_CALL) {
        const uint64_t mask = mask_for_handler(number, action, context);
        if (entry == ENTERED_BLOCKED)
            enter_from_own_stack(number, info, context, action, mask);
    }
    action.handler(number, info, context);
}
