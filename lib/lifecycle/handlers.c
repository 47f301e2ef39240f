#include "lifecycle/handlers.h"

#include "lifecycle/linking/next.h"
#include "signal/base/fork.h"
#include "signal/base/valgrind.h"
#include "signal/clock/hrtimer.h"
#include "signal/guard/guard.h"
#include "signal/program/actions.h"
#include "signal/program/sigprof.h"
#include "signal/program/thread_sync.h"
#include "signal/sample/handler.h"
#include "signal/sample/relay.h"
#include "signal/state/session.h"

/* sigaction under a name that sanitizers, which would defer our signals, do not intercept. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

/* With this flag, the action says where a handler returns to. For ours, that is left to glibc. */
enum { SA_RESTORER = 0x04000000 };

static bool is_ours(const struct sigaction *action)
{
    signal_handler *const handler = action->sa_sigaction;

    return handler == on_sigprof || handler == on_toggle || handler == on_program_signal ||
           handler == on_program_signal_blocked;
}

static struct program_action program_action_of(const struct sigaction *action)
{
    const uint64_t unblockable = SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP);

    return (struct program_action){action->sa_sigaction, action->sa_flags,
                                   *signal_bits(&action->sa_mask) & ~unblockable};
}

static struct sigaction sigaction_of(struct program_action action)
{
    struct sigaction result = {.sa_sigaction = action.handler, .sa_flags = action.flags};

    *signal_bits(&result.sa_mask) = action.mask;
    return result;
}

/* What the kernel should have, for the program to get `wanted`. */
static struct program_action front_for(int number, struct program_action wanted)
{
    const int blocked_flags = SA_SIGINFO | SA_RESTART | (valgrind_is_running() ? 0 : SA_ONSTACK);
    const bool fatal = program_action_default_is_fatal(number);

    if (number == SIGPROF)
        return (struct program_action){on_sigprof, blocked_flags, ALL_SIGNALS};
    if (number == session->toggle_signal)
        return (struct program_action){on_toggle, blocked_flags, ALL_SIGNALS};
    if (fatal && program_action_is_default(wanted))
        return (struct program_action){on_program_signal_blocked, blocked_flags, ALL_SIGNALS};
    if (!program_action_has_handler(wanted))
        return wanted;

    /* After a reset by the kernel, the next signal would kill the process behind our back. */
    const int flags =
        (wanted.flags | SA_SIGINFO) & ~SA_RESTORER & (fatal ? ~(int)SA_RESETHAND : ~0);
    if (flags & SA_ONSTACK)
        return (struct program_action){on_program_signal_blocked, flags, ALL_SIGNALS};
    return (struct program_action){on_program_signal, flags, wanted.mask & ~SIGNAL_BIT(SIGPROF)};
}

void handlers_put_back(int number)
{
    const struct sigaction front = sigaction_of(front_for(number, program_action_get(number)));

    __sigaction(number, &front, NULL);
}

static void put_in_front(int number)
{
    struct sigaction found;

    if (__sigaction(number, NULL, &found) != 0)
        return;
    if (!is_ours(&found))
        program_action_set(number, program_action_of(&found));
    if (number == SIGSYS && !program_action_is_default(program_action_get(SIGSYS)))
        hrtimer_forbid(NOTE_OWN_HANDLERS);
    const struct sigaction front = sigaction_of(front_for(number, program_action_get(number)));
    if (is_ours(&front) || is_ours(&found))
        __sigaction(number, &front, NULL);
}

void handlers_take_over(int number)
{
    if (program_actions_are_fronted())
        put_in_front(number);
}

/* Other signals are fatal to the first process of a container than to the rest. */
static bool took_over_as_init;

static void take_over_all(void)
{
    took_over_as_init = session->pid == 1;
    for (int number = 1; number < NSIG; number++)
        handlers_take_over(number);
}

static void take_over_again_if_needed(void)
{
    if (took_over_as_init != (session->pid == 1))
        take_over_all();
}

AFTER_FORK(take_over_again_if_needed);

static atomic_bool has_stepped_in;

void handlers_step_in(void)
{
    if (session->is_detached || atomic_exchange(&has_stepped_in, true))
        return;
    const uint64_t mask = sys_block_signals();
    /* Once they are marked, a thread may unblock SIGPROF in earnest. */
    put_in_front(SIGPROF);
    program_actions_set_fronted(true);
    take_over_all();
    sys_restore_signals(thread_sync_all(mask));
}

static void uncover(int number)
{
    struct sigaction found, wanted = sigaction_of(program_action_get(number));

    if (__sigaction(number, NULL, &found) != 0 || !is_ours(&found))
        return;
    if (number == SIGPROF) /* which discards the ticks that are pending, in every thread */
        sys_set_action(SIGPROF, &(struct sigaction){.sa_handler = SIG_IGN});
    if (number == session->toggle_signal && wanted.sa_handler == SIG_DFL)
        wanted.sa_handler = SIG_IGN;
    __sigaction(number, &wanted, NULL);
}

void handlers_step_out(void)
{
    if (!program_actions_are_fronted())
        return;
    const bool owns_state = session_is_ours();
    const uint64_t mask = sys_block_signals();
    siginfo_t held;
    const bool holds = owns_state && program_sigprof_take_own(&held);
    if (owns_state) {
        program_actions_set_fronted(false);
        has_stepped_in = false;
    }
    for (int number = 1; number < NSIG; number++)
        uncover(number);
    if (holds)
        sys_requeue_signal(&held);
    sys_restore_signals(mask | (program_sigprof_is_blocked(mask) ? SIGNAL_BIT(SIGPROF) : 0));
}

/* The next interposer, such as ThreadSanitizer, may put a handler of its own in front of ours. */
static bool endangers_guard(int number, struct program_action wanted)
{
    return number == SIGSYS ? !program_action_is_default(wanted)
                            : program_action_has_handler(wanted) && NEXT(sigaction) != __sigaction;
}

static int install(int number, const struct sigaction *action, struct sigaction *replaced)
{
    struct program_action wanted = program_action_of(action);

    if (is_ours(action)) /* read with a raw system call, and now put back */
        return __sigaction(number, action, replaced);
    if (endangers_guard(number, wanted))
        guard_forbid(NOTE_OWN_HANDLERS);
    wanted.flags |= LIBC_SETS_RESTORER ? SA_RESTORER : 0;
    program_action_set(number, wanted);
    if (number == SIGPROF && action->sa_handler == SIG_IGN)
        program_sigprof_discard();

    const struct sigaction front = sigaction_of(front_for(number, wanted));
    const bool for_sampling = number == SIGPROF || number == session->toggle_signal;
    return (for_sampling ? __sigaction : NEXT(sigaction))(number, &front, replaced);
}

int handlers_change(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number <= 0 || number >= NSIG)
        return NEXT(sigaction)(number, action, old);
    if (!program_actions_are_fronted()) {
        const int result = NEXT(sigaction)(number, action, old);
        handlers_take_over(number); /* in case another thread has stepped in meanwhile */
        return result;
    }

    const struct program_action before = program_action_get(number);
    struct sigaction replaced;
    /* A vfork child shares our table with its parent, but has the kernel's to itself. */
    const int result = action && session_is_ours() ? install(number, action, &replaced)
                                                   : NEXT(sigaction)(number, action, &replaced);
    if (result != 0 || !old)
        return result;

    *old = replaced;
    if (is_ours(&replaced)) {
        *old = sigaction_of(before);
        old->sa_restorer = before.flags & SA_RESTORER ? replaced.sa_restorer : NULL;
    } else if (program_action_is_default(before) && before.flags & (int)SA_RESETHAND) {
        *old = sigaction_of(before); /* reset by the kernel, which kept our flags */
        old->sa_sigaction = replaced.sa_sigaction;
    }
    return 0;
}
