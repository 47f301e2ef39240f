#include "signal/guard/guard.h"

#include "arch/dispatch.h"
#include "signal/base/fork.h"
#include "signal/base/libc.h"
#include "signal/clock/clocks.h"
#include "signal/clock/hrtimer.h"
#include "signal/clock/pacing.h"
#include "signal/guard/budget.h"
#include "signal/guard/calls.h"
#include "signal/guard/dispatch.h"
#include "signal/guard/hazards.h"
#include "signal/state/session.h"

/* Another thread may install a handler unseen, so the actions are looked at this often. */
#define INSPECTION_PERIOD_NS (32 * NS_PER_MS)

/* The timer may be armed, and calls not trapped yet. */
static SIGNAL_SAFE_TLS volatile bool is_rising;
static SIGNAL_SAFE_TLS uint64_t next_look;

static _Atomic uint64_t next_inspection;
static atomic_bool is_debugger_ruled_out;

static bool blocks_sigprof(uint64_t mask)
{
    return mask & SIGNAL_BIT(SIGPROF);
}

/* The thread goes back to the tick. Once forbidden, the program may be using dispatch itself. */
static void retire(struct thread *thread)
{
    hrtimer_turn_off(thread);
    if (hrtimer_is_forbidden())
        dispatch_disown();
    else
        dispatch_disable();
}

/* The timer goes first: a thread must never have it armed and its calls let through. */
void guard_forbid(enum note reason)
{
    const uint64_t mask = lock_take_unsignalled(&threads_lock);

    hrtimer_forbid(reason);
    FOR_EACH_THREAD (thread) {
        hrtimer_clock.stop(thread);
        dispatch_allow_in(thread);
    }
    dispatch_disable();
    lock_release_and_restore(&threads_lock, mask);
}

static void inspect(void *unused)
{
    (void)unused;
    next_inspection = vdso_time(CLOCK_MONOTONIC) + INSPECTION_PERIOD_NS;
    if (hazard_in_any_action())
        guard_forbid(NOTE_OWN_HANDLERS);
    else if (!atomic_exchange(&is_debugger_ruled_out, true) && hazard_of_debugger())
        guard_forbid(NOTE_DEBUGGED);
}

/* A lone thread's own calls are all seen. */
static HOT void inspect_if_due(void)
{
    if (!libc_is_single_threaded() && vdso_time(CLOCK_MONOTONIC) >= next_inspection)
        thread_run_on_own_stack(inspect, NULL);
}

static void begin(struct thread *thread, bool after_tick)
{
    if (!budget_may_begin() || !session_is_ours())
        return;
    hrtimer_turn_on(after_tick);
    if (!budget_begin())
        hrtimer_turn_off(thread);
    else if (!dispatch_enable(thread))
        guard_forbid(NOTE_NO_DISPATCH);
    else
        thread_run_on_own_stack(inspect, NULL);
}

/* Returns only if the guard cannot be up in that context. */
static HOT void return_guarded(struct thread *thread, ucontext_t *context, bool was_up)
{
    if (!hrtimer_is_on(thread) || blocks_sigprof(*signal_bits(&context->uc_sigmask)) ||
        !hrtimer_arm(thread))
        return;
    dispatch_trap();
    if (hrtimer_is_forbidden()) { /* by another thread, which may have cleared the selector first */
        dispatch_allow();
        return;
    }
    /* If it was up and SIGSYS is blocked, this is the entry of a handler that will drop it. */
    if (!was_up)
        dispatch_unblock_sigsys(context);
    dispatch_return_to(context);
}

HOT bool guard_lift(void)
{
    return dispatch_allow();
}

HOT void guard_restore(ucontext_t *context, bool was_up, bool after_tick)
{
    struct thread *const thread = current_thread;

    if (!thread)
        return;
    if (hrtimer_is_on(thread))
        inspect_if_due();
    else if (hrtimer_exists(thread))
        begin(thread, after_tick);
    return_guarded(thread, context, was_up);
    dispatch_reblock_sigsys(context);
    retire(thread);
}

void guard_leave_down(ucontext_t *context, bool was_up)
{
    struct thread *const thread = current_thread;

    if (was_up && context)
        dispatch_reblock_sigsys(context);
    if (thread && (was_up || is_rising))
        hrtimer_disarm(thread);
}

void guard_drop(ucontext_t *context)
{
    guard_leave_down(context, guard_lift());
}

void guard_follow_handler(uint64_t mask)
{
    struct thread *const thread = current_thread;

    if (!thread || !hrtimer_is_on(thread))
        return;
    if (!blocks_sigprof(mask) && budget_spend(COST_OF_CARRYING))
        hrtimer_signal_self();
    else
        retire(thread);
}

/* Spares the thread a second signal, unless a handler comes in between. */
static bool rise_without_signal(struct thread *thread)
{
    is_rising = true;
    const bool is_up = hrtimer_arm(thread) && dispatch_commit_to_trap();
    if (!is_up)
        hrtimer_disarm(thread);
    is_rising = false;
    return is_up;
}

/* A handler that comes meanwhile puts the guard up itself, or disarms the timer. */
bool guard_step_aside(void)
{
    if (!dispatch_is_trapping() || dispatch_has_unblocked_sigsys())
        return false;
    is_rising = true;
    is_rising = dispatch_suspend_trapping();
    return is_rising;
}

void guard_step_back(bool was_up)
{
    if (!was_up)
        return;
    dispatch_commit_to_trap();
    is_rising = false;
}

/* On the program's stack and under its mask, so a handler may come at any point. */
static void after_carried_call(void)
{
    struct thread *const thread = current_thread;

    if (!thread || !hrtimer_is_on(thread) || !dispatch_prepare_to_trap())
        return;
    const bool is_sample_due = hrtimer_leave_call();
    const uint64_t mask = sys_change_mask(SIG_BLOCK, 0);

    if (blocks_sigprof(mask)) {
        dispatch_allow();
        retire(thread);
    } else if (is_sample_due || mask & SIGNAL_BIT(SIGSYS) || !rise_without_signal(thread)) {
        hrtimer_signal_self();
    }
}

static bool can_afford(enum call_route route)
{
    const bool is_carried = route == CALL_CARRIED || route == CALL_ALREADY_CARRIED;

    return budget_spend(is_carried ? COST_OF_CARRYING : COST_OF_SIGNAL) &&
           (!is_carried || !dispatch_has_unblocked_sigsys() || budget_spend(COST_OF_SIGNAL));
}

static enum call_route route_of(struct thread *thread, const siginfo_t *info,
                                const ucontext_t *context)
{
    if (hrtimer_was_held_up()) {
        is_debugger_ruled_out = false;
        thread_run_on_own_stack(inspect, NULL);
    }
    if (!hrtimer_is_on(thread))
        return CALL_IN_PLACE;

    const enum call_route route = call_route(thread, info, context);
    return route >= CALL_IN_PLACE || can_afford(route) ? route : CALL_IN_PLACE;
}

static void on_trap(struct thread *thread, const siginfo_t *info, ucontext_t *context)
{
    enum call_route route = route_of(thread, info, context);

    if (route == CALL_IN_HANDLER && call_make_in_handler(info->si_syscall, context)) {
        guard_restore(context, true, false);
        return;
    }
    if (route == CALL_IN_HANDLER)
        route = call_route_outside_handler(thread, context);
    dispatch_reblock_sigsys(context);
    if (route == CALL_RETURNS_FROM_SIGNAL) {
        const uintptr_t saved = *arch_register(context, REGISTER_SP) + SIGNAL_CONTEXT_OFFSET;
        return_guarded(thread, (ucontext_t *)saved, false);
    }
    if (route == CALL_IS_HAZARD)
        guard_forbid(NOTE_OWN_HANDLERS);

    if (route == CALL_CARRIED || route == CALL_ALREADY_CARRIED)
        hrtimer_enter_call(thread);
    else
        retire(thread);
    if (route == CALL_CARRIED)
        arch_carry_call(context, after_carried_call);
    else
        arch_rewind_call(context);
}

bool guard_intercept(int number, const siginfo_t *info, ucontext_t *context)
{
    const bool was_up = guard_lift();

    if (current_thread && dispatch_has_trapped(number, info)) {
        on_trap(current_thread, info, context);
        return true;
    }
    const bool should_be_blocked = was_up && number == SIGSYS && dispatch_has_unblocked_sigsys();
    guard_leave_down(context, was_up);
    if (should_be_blocked) {
        guard_forbid(NOTE_OWN_HANDLERS);
        sys_requeue_signal(info);
    }
    return should_be_blocked;
}

/* A better clock is started by the handler, so all that it takes is a signal. */
HOT void guard_after_wait(void)
{
    struct thread *const thread = current_thread;

    if (!thread || dispatch_is_trapping() || session->state != SESSION_RUNNING)
        return;
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);
    pacing_note_wait(now);
    if (now < next_look)
        return;
    if (hrtimer_exists(thread) ? !budget_may_begin() : !clocks_upgrade_is_due(thread)) {
        next_look = now + session->tick_ns;
        return;
    }
    if (!blocks_sigprof(sys_change_mask(SIG_BLOCK, 0)) && session_is_ours())
        hrtimer_signal_self();
}

static void forget_debugger(void)
{
    is_debugger_ruled_out = false;
}

AFTER_FORK(forget_debugger);
