#include "lifecycle/handover.h"

#include <fcntl.h>

#include "lifecycle/environment.h"
#include "lifecycle/ignoring.h"
#include "signal/clock/clocks.h"
#include "signal/clock/itimer.h"
#include "signal/host/ending.h"
#include "signal/host/sigprof.h"
#include "signal/record/held_file.h"
#include "signal/sample/sampling.h"

static int withhold_descriptor(char *const *variables)
{
    const int number = environment_preloads_us(variables) ? -1 : held_file_number();

    if (number < 0 || sys(fcntl, number, F_GETFD) != 0)
        return -1;
    sys(fcntl, number, F_SETFD, FD_CLOEXEC);
    return number;
}

static struct handover hand_over(char *const *variables)
{
    return (struct handover){.withheld_descriptor = withhold_descriptor(variables),
                             .blocked_sigprof = host_sigprof_bequeath()};
}

struct handover handover_to_child(char *const *variables)
{
    struct handover handover = hand_over(variables);

    handover.ignored = ignoring_begin();
    return handover;
}

/* A pending signal survives exec, and a tick would kill the new program. */
static void leave_only_programs_sigprof(void)
{
    siginfo_t programs;

    if (host_sigprof_take_programs(&programs))
        sys_resend_signal(&programs);
}

static void finish_image(void)
{
    lock_take(&threads_lock);
    itimer_disarm(); /* it would survive, and kill the new program with its first tick */
    if (current_thread)
        clocks_stop(current_thread);
    lock_release(&threads_lock);
    ending_announce(ENDED_BY_EXEC, 0);
    leave_only_programs_sigprof();
}

struct handover handover_to_successor(const char *path, char *const *variables)
{
    const bool ours = session_is_ours();
    struct handover handover = hand_over(variables);
    const uint64_t mask = sys_block_signals();

    if (memory_is_readable((uintptr_t)path) && *path)
        handover.noted = children_note((pid_t)sys(getpid), path);
    if (ours)
        finish_image();
    handover.stopped_clock = ours;
    handover.ignored = ignoring_begin();
    sys_restore_signals(mask);
    return handover;
}

void handover_take_back(struct handover handover)
{
    children_retract(handover.noted);
    if (handover.withheld_descriptor >= 0)
        sys(fcntl, handover.withheld_descriptor, F_SETFD, 0);
    ignoring_end(handover.ignored);
    if (handover.stopped_clock) {
        const uint64_t mask = sys_block_signals();
        lock_take(&threads_lock);
        itimer_arm();
        if (current_thread)
            sampling_restart(current_thread);
        lock_release_and_restore(&threads_lock, mask);
    }
    host_sigprof_reclaim(handover.blocked_sigprof);
}
