#include "signal/handler.h"

#include <sys/single_threaded.h>

#include "signal/capture.h"
#include "signal/host_sigprof.h"
#include "signal/interrupted_call.h"
#include "signal/session.h"

/* A macro, since it looks at the handler's own frame. */
#define ENTRY(context, if_by_kernel)                                                               \
    (arch_called_by_kernel(__builtin_frame_address(0), context) ? (if_by_kernel) : ENTERED_BY_CALL)

struct interruption {
    enum signal_origin origin;
    ucontext_t *context;
};

static void take_sample(void *argument)
{
    const struct interruption *interruption = argument;
    const int saved_errno = errno;

    capture_sample(current_thread, interruption->origin, interruption->context);
    if (interruption->origin != FROM_PERF)
        interrupted_call_repair(interruption->context);
    errno = saved_errno;
}

/* Swaps in a held signal of the program's, if it can have it now. */
static bool release_held_signal(siginfo_t *info, const ucontext_t *context)
{
    if (host_sigprof_is_blocked(*signal_bits(&context->uc_sigmask)))
        return false;
    if (current_thread)
        current_thread->blocks_sigprof = false;
    return host_sigprof_take(info);
}

void on_sigprof(int number, siginfo_t *info, void *context)
{
    const enum signal_origin origin = clock_origin(info);

    if (origin != FROM_PROGRAM && current_thread)
        thread_run_on_own_stack(take_sample, &(struct interruption){origin, context});

    if (origin == FROM_ITIMER && session.mode != MODE_ITIMER) {
        clock_after_itimer_signal();
        if (!__libc_single_threaded) /* a thread of glibc's own may have passed it to a sleeper */
            interrupted_call_undo(context);
    }

    const bool is_ours = origin != FROM_PROGRAM || host_sigprof_is_poke(info);
    if (is_ours ? release_held_signal(info, context) : !host_sigprof_hold(info, context))
        host_action_deliver(number, info, context, ENTRY(context, ENTERED_BLOCKED));
}

void on_toggle(int number, siginfo_t *info, void *context)
{
    session_toggle();
    if (host_action_has_handler(host_action_get(number)))
        host_action_deliver(number, info, context, ENTRY(context, ENTERED_BLOCKED));
    else if (ENTRY(context, ENTERED_BLOCKED) == ENTERED_BLOCKED)
        interrupted_call_undo(context);
}

void on_host_signal_blocked(int number, siginfo_t *info, void *context)
{
    host_action_deliver(number, info, context, ENTRY(context, ENTERED_BLOCKED));
}

void on_host_signal(int number, siginfo_t *info, void *context)
{
    host_action_deliver(number, info, context, ENTRY(context, ENTERED_IN_PLACE));
}
