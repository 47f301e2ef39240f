#include "lifecycle/ignoring.h"

#include "lifecycle/handlers.h"
#include "signal/base/fork.h"
#include "signal/base/lock.h"
#include "signal/program/actions.h"
#include "signal/state/session.h"

static struct lock lock;
static unsigned starting_programs;
static uint64_t ignored_in_earnest;

static uint64_t bit_if_ignored(int number)
{
    return number && program_actions_are_fronted() &&
                   program_action_is_ignored(program_action_get(number))
               ? SIGNAL_BIT(number)
               : 0;
}

uint64_t ignoring_hidden_signals(void)
{
    return bit_if_ignored(SIGPROF) | bit_if_ignored(session->toggle_signal);
}

static void ignore(uint64_t signals)
{
    for (; signals; signals &= signals - 1)
        sys_set_action(__builtin_ctzll(signals) + 1, &(struct sigaction){.sa_handler = SIG_IGN});
}

uint64_t ignoring_begin(void)
{
    const uint64_t signals = ignoring_hidden_signals();

    /* A vfork child has the kernel's actions to itself, and nothing to put back. */
    if (!signals || !session_is_ours()) {
        ignore(signals);
        return 0;
    }
    const uint64_t mask = lock_take_unsignalled(&lock);
    starting_programs++;
    ignored_in_earnest |= signals;
    ignore(signals);
    lock_release_and_restore(&lock, mask);
    return signals;
}

static void catch_again(void)
{
    for (; ignored_in_earnest; ignored_in_earnest &= ignored_in_earnest - 1)
        handlers_put_back(__builtin_ctzll(ignored_in_earnest) + 1);
}

void ignoring_end(uint64_t signals)
{
    if (!signals)
        return;
    const uint64_t mask = lock_take_unsignalled(&lock);
    if (--starting_programs == 0)
        catch_again();
    lock_release_and_restore(&lock, mask);
}

static void forget_starting_programs(void)
{
    starting_programs = 0;
    catch_again();
    lock_release(&lock);
}

AFTER_FORK(forget_starting_programs);
