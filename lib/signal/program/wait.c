#include "signal/program/wait.h"

#include <stdatomic.h>

#include "signal/base/libc.h"
#include "signal/guard/guard.h"
#include "signal/program/actions.h"
#include "signal/program/idle.h"

static SIGNAL_SAFE_TLS volatile enum { OUTSIDE, WAITING, EXCUSED, ANSWERED } state;
static SIGNAL_SAFE_TLS volatile bool has_answer;
SIGNAL_SAFE_TLS volatile bool wait_is_on_ring;
static atomic_uint excuses; /* of all threads */

static struct wait begin(clockid_t clock, uint64_t start)
{
    state = WAITING;
    return (struct wait){clock, start, .saved_errno = errno, .excuses_before = excuses};
}

struct wait wait_begin(bool is_timed)
{
    idle_before_wait();
    return begin(CLOCK_MONOTONIC, is_timed ? vdso_time(CLOCK_MONOTONIC) : 0);
}

struct wait wait_begin_on(clockid_t clock)
{
    idle_before_wait();
    struct wait wait = begin(clock, 0);

    wait.start = vdso_time(clock);
    errno = wait.saved_errno; /* the program may have named no clock */
    return wait;
}

/* A socket counts its time in ticks too, and this clock is the cheapest. */
struct wait wait_begin_transfer(void)
{
    return begin(CLOCK_MONOTONIC_COARSE, vdso_time(CLOCK_MONOTONIC_COARSE));
}

static uint64_t elapsed_ns(const struct wait *wait)
{
    return vdso_time(wait->clock) - wait->start;
}

int wait_ms_left(const struct wait *wait, int ms)
{
    if (!wait->is_resumed || ms <= 0)
        return ms;
    const uint64_t elapsed = elapsed_ns(wait) / NS_PER_MS;
    return elapsed < (uint64_t)ms ? ms - (int)elapsed : 0;
}

const struct timespec *wait_time_left(struct wait *wait, const struct timespec *length)
{
    if (!wait->is_resumed || !length)
        return length;
    const struct timespec elapsed = timespec_of(elapsed_ns(wait));
    const bool borrows = length->tv_nsec < elapsed.tv_nsec;

    wait->left.tv_sec = length->tv_sec - elapsed.tv_sec - borrows;
    wait->left.tv_nsec = length->tv_nsec - elapsed.tv_nsec + (borrows ? (long)NS_PER_S : 0);
    if (wait->left.tv_sec < 0)
        wait->left = (struct timespec){0};
    return &wait->left;
}

/* The kernel drops an ignored signal at once, unless its thread is blocking it, as one does in our
 * handlers. Then it wakes another, where epoll_wait and a few more fail although no handler runs.
 */
static bool may_have_woken_for_ignored_signal(void)
{
    if (libc_is_single_threaded() || !program_actions_are_fronted())
        return false;
    for (int number = 1; number < NSIG; number++) {
        if (!(UNBLOCKABLE_SIGNALS & SIGNAL_BIT(number)) && program_action_is_hidden(number))
            return false;
    }
    return true;
}

bool wait_end(bool is_interrupted)
{
    const bool is_unexplained =
        is_interrupted && state == WAITING && may_have_woken_for_ignored_signal();
    /* A handler may have run meanwhile. */
    const bool is_excused = state == EXCUSED || (is_unexplained && state == WAITING);

    state = OUTSIDE;
    guard_after_wait();
    return is_excused;
}

void wait_resume(struct wait *wait)
{
    state = WAITING;
    wait->is_resumed = true;
    errno = wait->saved_errno;
}

bool wait_goes_on(struct wait *wait, long result)
{
    const bool is_interrupted = result == -1 && errno == EINTR;

    if (!wait_end(is_interrupted) || !is_interrupted)
        return false;
    wait_resume(wait);
    return true;
}

void wait_share_excuses(const struct wait *wait)
{
    if (state == WAITING && excuses != wait->excuses_before)
        state = EXCUSED;
}

bool wait_excuse(void)
{
    excuses++;
    if (state == WAITING)
        state = EXCUSED;
    return state != OUTSIDE;
}

HOT bool wait_take_answer(void)
{
    const bool had_answer = has_answer;

    has_answer = false;
    return had_answer;
}

void wait_answer(void)
{
    has_answer = true;
    if (state != OUTSIDE)
        state = ANSWERED;
}
