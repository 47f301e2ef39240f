#include "lifecycle/exec_state.h"

#include <fcntl.h>

#include "lifecycle/environment.h"
#include "lifecycle/ignoring.h"
#include "signal/clock/clocks.h"
#include "signal/clock/itimer.h"
#include "signal/program/ending.h"
#include "signal/program/sigprof.h"
#include "signal/record/file/held_file.h"
#include "signal/sample/sampling.h"

static int withhold_descriptor(char *const *variables)
{
    const int number = environment_preloads_us(variables) ? -1 : held_file_number();

    if (number < 0 || sys(fcntl, number, F_GETFD) != 0)
        return -1;
    sys(fcntl, number, F_SETFD, FD_CLOEXEC);
    return number;
}

static struct exec_state hand_over(char *const *variables)
{
    return (struct exec_state){.withheld_descriptor = withhold_descriptor(variables),
                               .blocked_sigprof = program_sigprof_bequeath()};
}

struct exec_state exec_state_for_child(char *const *variables)
{
    struct exec_state state = hand_over(variables);

    state.ignored = ignoring_begin();
    return state;
}

/* A pending signal survives exec, and a tick would kill the new program. */
static void leave_only_programs_sigprof(void)
{
    siginfo_t programs;

    if (program_sigprof_take_own(&programs))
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

struct exec_state exec_state_for_successor(const char *path, char *const *variables)
{
    const bool ours = session_is_ours();
    struct exec_state state = hand_over(variables);
    const uint64_t mask = sys_block_signals();

    if (memory_is_readable((uintptr_t)path) && *path)
        state.noted = children_note((pid_t)sys(getpid), path);
    if (ours)
        finish_image();
    state.stopped_clock = ours;
    state.ignored = ignoring_begin();
    sys_restore_signals(mask);
    return state;
}

void exec_state_take_back(struct exec_state state)
{
    children_retract(state.noted);
    if (state.withheld_descriptor >= 0)
        sys(fcntl, state.withheld_descriptor, F_SETFD, 0);
    ignoring_end(state.ignored);
    if (state.stopped_clock) {
        const uint64_t mask = sys_block_signals();
        lock_take(&threads_lock);
        itimer_arm();
        if (current_thread)
            sampling_restart(current_thread);
        lock_release_and_restore(&threads_lock, mask);
    }
    program_sigprof_reclaim(state.blocked_sigprof);
}
