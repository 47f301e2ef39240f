#include "signal/program/delivery.h"

#include "signal/guard/guard.h"
#include "signal/program/actions.h"
#include "signal/program/alternate_stack.h"
#include "signal/program/ending.h"
#include "signal/program/go.h"
#include "signal/program/interrupted_call.h"
#include "signal/program/sigprof.h"
#include "signal/program/wait.h"
#include "signal/state/session.h"

/* The signal is sent again and arrives as this handler returns, so that a core dump shows the
 * program where it was. */
static NOT_INLINED void die(int number, const siginfo_t *info, ucontext_t *context,
                            enum entry entry)
{
    sys_block_signals();
    ending_announce_death(number);
    sys_set_action(number, &(struct sigaction){.sa_handler = SIG_DFL});
    sys_resend_signal(info ? info : &(siginfo_t){.si_signo = number});
    if (entry == ENTERED_BY_CALL)
        sys_change_mask(SIG_UNBLOCK, SIGNAL_BIT(number));
    else
        *signal_bits(&context->uc_sigmask) &= ~SIGNAL_BIT(number);
}

static struct address_range range_of(stack_t stack)
{
    return (struct address_range){(uintptr_t)stack.ss_sp, (uintptr_t)stack.ss_sp + stack.ss_size};
}

/* Where the kernel would have ended the signal frame, but for our stack and our SA_ONSTACK; or 0 to
 * leave the frame where it is. */
static uintptr_t rightful_frame_end(const struct thread *thread, struct program_action action,
                                    const ucontext_t *context)
{
    const struct address_range used = range_of(context->uc_stack);
    const uintptr_t frame = arch_signal_frame(context);
    const uintptr_t interrupted = *arch_register(context, REGISTER_SP);
    uintptr_t end = interrupted - SIGNAL_GAP_BYTES;

    if (!range_holds(used, frame) || range_holds(used, interrupted))
        return 0;
    if (action.flags & SA_ONSTACK) {
        if (!thread || used.low != thread->own_stack.low)
            return 0;
        const struct address_range chosen = range_of(alternate_stack_of(thread));
        if (chosen.high == chosen.low) {
            if (go_installed(action))
                return 0;
        } else if (!range_holds(chosen, end)) {
            if (chosen.high - chosen.low < used.high - frame + SIGNAL_FRAME_ALIGNMENT)
                return 0;
            end = chosen.high;
        }
    }
    return end - (end - used.high) % SIGNAL_FRAME_ALIGNMENT;
}

static uint64_t mask_for_handler(int number, struct program_action action,
                                 const ucontext_t *context)
{
    const uint64_t interrupted = *signal_bits(&context->uc_sigmask);
    const uint64_t mask =
        interrupted | action.mask | (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));

    if (number == SIGPROF || !(action.mask & ~interrupted & SIGNAL_BIT(SIGPROF)))
        return mask;
    program_sigprof_block_in_handler(interrupted, mask & ~SIGNAL_BIT(SIGPROF));
    return mask & ~SIGNAL_BIT(SIGPROF);
}

static NOT_INLINED void enter_from_own_stack(int number, siginfo_t *info, ucontext_t *context,
                                             struct program_action action, uint64_t mask)
{
    const uintptr_t old_end = range_of(context->uc_stack).high;
    const uintptr_t end = rightful_frame_end(current_thread, action, context);

    if (!(action.flags & SA_RESTART) && (number == SIGPROF || number == session->toggle_signal))
        interrupted_call_fail(context);
    if (end == 0) {
        sys_restore_signals(mask);
        return;
    }
    /* After a stack overflow, the kernel would have found no room either. */
    const uintptr_t size = old_end - arch_signal_frame(context);
    if (number == SIGSEGV && !memory_is_readable(end - size))
        ending_announce(ENDED_BY_SIGNAL, SIGSEGV);
    arch_deliver_at(end, old_end, number, info, context, action.handler, mask);
}

void program_deliver(int number, siginfo_t *info, ucontext_t *context, enum entry entry)
{
    const struct program_action action = program_action_get(number);

    if (!program_action_has_handler(action)) {
        if (program_action_is_default(action) && program_action_default_is_fatal(number))
            die(number, info, context, entry);
        return;
    }
    wait_answer();
    if ((unsigned)action.flags & SA_RESETHAND && session_is_ours())
        program_action_reset(number);
    /* Should the handler return, abort() ends the process by a way that we cannot see. */
    if (number == SIGABRT)
        ending_announce(ENDED_BY_SIGNAL, SIGABRT);

    if (entry != ENTERED_BY_CALL) {
        const uint64_t mask = mask_for_handler(number, action, context);
        guard_follow_handler(mask);
        if (entry == ENTERED_BLOCKED)
            enter_from_own_stack(number, info, context, action, mask);
    }
    action.handler(number, info, context); /* a jump, so that our frames take none of its stack */
}
