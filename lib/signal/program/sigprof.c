#include "signal/program/sigprof.h"

#include "signal/base/fork.h"
#include "signal/base/libc.h"
#include "signal/clock/clocks.h"
#include "signal/program/actions.h"
#include "signal/program/interrupted_call.h"
#include "signal/program/wait.h"
#include "signal/state/notes.h"

enum { EMPTY, IN_USE, FULL };
enum { MAX_WAITS_REPEATED = 4 };

struct held_signal {
    atomic_int state;
    siginfo_t info;
};

/* SIGPROF, as one thread of the program sees it. */
struct view {
    atomic_bool blocks;
    atomic_bool awaits;
    bool stepped_aside;
    unsigned waits_repeated;
    uint64_t mask_when_blocked;
    struct held_signal held;
};

THREAD_PART(struct view, view_of);

static HOT_DATA struct held_signal held_for_process;
static atomic_bool signalfd_expected;

/* Its address marks a poke. */
static char poke_mark;

bool program_sigprof_is_blocked(uint64_t mask)
{
    const struct thread *thread = current_thread;

    return thread && view_of(thread)->blocks && (view_of(thread)->mask_when_blocked & ~mask) == 0;
}

bool program_sigprof_may_be_blocked(void)
{
    return current_thread && view_of(current_thread)->blocks;
}

void program_sigprof_set_blocked(bool blocked, uint64_t old_mask, uint64_t new_mask)
{
    struct thread *thread = current_thread;

    if (!thread || !program_actions_are_fronted())
        return;
    if (program_sigprof_is_blocked(old_mask))
        new_mask &= view_of(thread)->mask_when_blocked;
    /* The guard takes SIGSYS out of the mask for a while, which ends no block. */
    view_of(thread)->mask_when_blocked =
        new_mask & ~UNBLOCKABLE_SIGNALS & ~SIGNAL_BIT(SIGPROF) & ~SIGNAL_BIT(SIGSYS);
    view_of(thread)->blocks = blocked;
}

uint64_t program_sigprof_adopt_mask(uint64_t mask)
{
    if (!program_actions_are_fronted())
        return mask;
    program_sigprof_set_blocked(program_sigprof_is_blocked(mask) || mask & SIGNAL_BIT(SIGPROF),
                                mask, mask);
    return mask & ~SIGNAL_BIT(SIGPROF);
}

bool program_sigprof_bequeath(void)
{
    return program_sigprof_may_be_blocked() &&
           program_sigprof_is_blocked(sys_change_mask(SIG_BLOCK, 0)) &&
           !(sys_change_mask(SIG_BLOCK, SIGNAL_BIT(SIGPROF)) & SIGNAL_BIT(SIGPROF));
}

void program_sigprof_reclaim(bool was_bequeathed)
{
    if (was_bequeathed)
        sys_change_mask(SIG_UNBLOCK, SIGNAL_BIT(SIGPROF));
}

void program_sigprof_block_in_handler(uint64_t interrupted_mask, uint64_t handler_mask)
{
    /* If the handler blocks nothing more, there would be no telling when it has returned. */
    if (handler_mask != interrupted_mask)
        program_sigprof_set_blocked(true, interrupted_mask, handler_mask);
}

/* Like the kernel, this keeps the first and drops any more. */
static void put(struct held_signal *held, const siginfo_t *info)
{
    if (atomic_compare_exchange_strong(&held->state, &(int){EMPTY}, IN_USE)) {
        held->info = *info;
        held->state = FULL;
    }
}

static bool take(struct held_signal *held, siginfo_t *info)
{
    if (held->state != FULL || !atomic_compare_exchange_strong(&held->state, &(int){FULL}, IN_USE))
        return false;
    *info = held->info;
    held->state = EMPTY;
    return true;
}

void program_sigprof_poke(const struct thread *thread)
{
    siginfo_t info = {.si_signo = SIGPROF, .si_code = SI_QUEUE};

    info.si_ptr = &poke_mark;
    sys(rt_tgsigqueueinfo, sys(getpid), thread->tid, SIGPROF, &info);
}

static void step_aside(struct thread *thread, const siginfo_t *info, ucontext_t *context)
{
    lock_take(&threads_lock);
    clocks_cede_itimer(false);
    clocks_stop(thread);
    view_of(thread)->stepped_aside = true;
    lock_release(&threads_lock);
    note_raise(NOTE_SIGPROF_LEFT_BLOCKED);
    /* A last one of ours would be read for the program's. Another of its own merges with this. */
    while (sys_take_signal(SIGPROF, NULL))
        continue;

    *signal_bits(&context->uc_sigmask) |= SIGNAL_BIT(SIGPROF);
    sys_requeue_signal(info);
}

static const struct thread *find_willing_thread(void)
{
    FOR_EACH_THREAD (thread) {
        if (!view_of(thread)->blocks || view_of(thread)->awaits)
            return thread;
    }
    return NULL;
}

bool program_sigprof_hold(const siginfo_t *info, ucontext_t *context)
{
    struct thread *thread = current_thread;
    const bool for_thread = info->si_code == SI_TKILL;
    const struct program_action action = program_action_get(SIGPROF);
    const bool is_blocked =
        thread && program_sigprof_is_blocked(*signal_bits(&context->uc_sigmask));

    if (!is_blocked && (program_action_is_default(action) || program_action_has_handler(action)))
        return false;
    /* A time-out that starts over again and again would never end. */
    const bool is_pestered = thread && view_of(thread)->waits_repeated >= MAX_WAITS_REPEATED;
    if (is_pestered && !is_blocked) {
        wait_excuse();
        return true;
    }
    const bool was_waiting = interrupted_call_undo(context);
    if (thread)
        view_of(thread)->waits_repeated += was_waiting;
    if (!is_blocked)
        return true;
    if ((was_waiting && is_pestered) ||
        (signalfd_expected && (for_thread || !find_willing_thread()))) {
        step_aside(thread, info, context);
        return true;
    }
    put(for_thread ? &view_of(thread)->held : &held_for_process, info);
    const struct thread *willing = for_thread ? NULL : find_willing_thread();
    if (willing)
        program_sigprof_poke(willing);
    return true;
}

static bool is_poke(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_ptr == &poke_mark;
}

/* A thread's own clock cannot wake it, unless the tick was pending when a wait's mask let it in. */
static bool may_have_woken_thread(const siginfo_t *info, const ucontext_t *context)
{
    return is_poke(info) || (info->si_code == SI_KERNEL && !libc_is_single_threaded()) ||
           *signal_bits(&context->uc_sigmask) & SIGNAL_BIT(SIGPROF);
}

HOT bool program_sigprof_release(siginfo_t *info, const ucontext_t *context)
{
    if (may_have_woken_thread(info, context))
        wait_excuse();
    if (program_sigprof_is_blocked(*signal_bits(&context->uc_sigmask)))
        return false;
    if (current_thread)
        view_of(current_thread)->blocks = false;
    return program_sigprof_take(info);
}

bool program_sigprof_is_held(void)
{
    return (current_thread && view_of(current_thread)->held.state == FULL) ||
           held_for_process.state == FULL;
}

HOT bool program_sigprof_take(siginfo_t *info)
{
    return (current_thread && take(&view_of(current_thread)->held, info)) ||
           take(&held_for_process, info);
}

void program_sigprof_set_awaited(bool awaited)
{
    view_of(current_thread)->awaits = awaited;
}

void program_sigprof_poke_self(void)
{
    if (!program_sigprof_may_be_blocked() && program_sigprof_is_held())
        program_sigprof_poke(current_thread);
}

bool program_sigprof_send(uintptr_t thread_id)
{
    siginfo_t info = {.si_signo = SIGPROF, .si_code = SI_TKILL};

    if (signalfd_expected)
        return false;
    info.si_pid = (pid_t)sys(getpid);
    info.si_uid = (uid_t)sys(getuid);
    FOR_EACH_THREAD (thread) {
        if (thread->id != thread_id || view_of(thread)->stepped_aside || view_of(thread)->blocks)
            continue;
        put(&view_of(thread)->held, &info);
        program_sigprof_poke(thread);
        return true;
    }
    return false;
}

bool program_sigprof_is_own(const siginfo_t *info)
{
    return !clocks_sender(info) && !is_poke(info);
}

bool program_sigprof_take_own(siginfo_t *programs)
{
    siginfo_t info;
    bool found = program_sigprof_take(programs);

    while (sys_take_signal(SIGPROF, &info)) {
        if (program_sigprof_is_own(&info)) {
            *programs = info;
            found = true;
        }
    }
    return found;
}

void program_sigprof_expect_signalfd(void)
{
    siginfo_t info;

    signalfd_expected = true;
    if (program_sigprof_take(&info))
        sys_resend_signal(&info);
}

void program_sigprof_step_back(void)
{
    struct thread *thread = current_thread;

    if (!view_of(thread)->stepped_aside || sys_pending_signals() & SIGNAL_BIT(SIGPROF))
        return;
    const uint64_t mask = lock_take_unsignalled(&threads_lock);
    view_of(thread)->stepped_aside = false;
    clocks_start(thread);
    lock_release_and_restore(&threads_lock, mask & ~SIGNAL_BIT(SIGPROF));
}

bool program_sigprof_has_stepped_aside(const struct thread *thread)
{
    return view_of(thread)->stepped_aside;
}

void program_sigprof_discard(void)
{
    held_for_process.state = EMPTY;
    FOR_EACH_THREAD (thread)
        view_of(thread)->held.state = EMPTY;
}

AFTER_FORK(program_sigprof_discard);
