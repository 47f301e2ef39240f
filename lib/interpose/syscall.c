/* What a program does through syscall() that another wrapper would have seen. */
#include <linux/futex.h>

#include "interpose/cut_transfer.h"
#include "interpose/repeat.h"
#include "interpose/seccomp.h"
#include "lifecycle/exec_state.h"
#include "lifecycle/handlers.h"
#include "signal/base/memory.h"
#include "signal/guard/guard.h"
#include "signal/guard/hazards.h"
#include "signal/program/actions.h"
#include "signal/program/ending.h"
#include "signal/sample/lock_hooks.h"
#include "signal/state/session.h"

enum { ARGUMENTS = 6 };

/* Older headers lack these, which are the same on every processor. */
enum { EPOLL_PWAIT2 = 441, FUTEX_WAITV = 449 };

/* libc's is variadic, and so could not end in a jump. */
EXPORTED long make_call(long number, long a, long b, long c, long d, long e,
                        long f) __asm__("syscall");
NEXT_ENTRY(make_call, "syscall", NULL, false);

/* Which arguments, counted from 1, need care; 0 for none. */
struct shape {
    bool waits;
    uint8_t ms;     /* a relative time-out, in milliseconds */
    uint8_t length; /* the same, as a timespec that the kernel does not count down */
    uint8_t rest;   /* where a sleep reports what is left */
    uint8_t mask;
};

static struct shape shape_of_futex(long operation)
{
    const long command = operation & FUTEX_CMD_MASK;

    return (struct shape){command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET,
                          .length = command == FUTEX_WAIT ? 4 : 0};
}

static struct shape shape_of(long number, long second)
{
    switch (number) {
    case SYS_futex:
        return shape_of_futex(second);
    case SYS_nanosleep:
        return (struct shape){true, .length = 1, .rest = 2};
    case SYS_clock_nanosleep:
        return second & TIMER_ABSTIME ? (struct shape){.waits = true}
                                      : (struct shape){true, .length = 3, .rest = 4};
    case SYS_rt_sigtimedwait:
        return (struct shape){true, .length = 3};
    case SYS_semtimedop:
        return (struct shape){true, .length = 4};
    case SYS_io_getevents:
    case SYS_io_pgetevents:
        return (struct shape){true, .length = 5};
    case SYS_rt_sigsuspend:
        return (struct shape){true, .mask = 1};
    case SYS_ppoll:
        return (struct shape){true, .mask = 4};
    case SYS_pselect6:
        return (struct shape){true, .mask = 6};
    case SYS_epoll_pwait:
        return (struct shape){true, .ms = 4, .mask = 5};
    case EPOLL_PWAIT2:
        return (struct shape){true, .length = 4, .mask = 5};
#ifdef SYS_poll /* newer processors lack these */
    case SYS_poll:
        return (struct shape){true, .ms = 3};
    case SYS_epoll_wait:
        return (struct shape){true, .ms = 4};
    case SYS_select:
    case SYS_pause:
#endif
    case FUTEX_WAITV:
    case IO_URING_ENTER:
    case SYS_semop:
    case SYS_msgrcv:
    case SYS_msgsnd:
        return (struct shape){.waits = true};
    default:
        return (struct shape){0};
    }
}

static const sigset_t *mask_among(long number, struct shape shape, const long *given)
{
    const void *const mask = (const void *)given[shape.mask];

    return mask && number == SYS_pselect6 ? *(const sigset_t *const *)mask : mask;
}

static long try_once(struct wait *wait, long number, struct shape shape, const long *given,
                     struct timespec *unslept)
{
    long now[1 + ARGUMENTS];

    memcpy(now, given, sizeof now);
    now[shape.ms] = wait_ms_left(wait, (int)given[shape.ms]);
    now[shape.length] = (long)wait_time_left(wait, (const struct timespec *)given[shape.length]);
    now[shape.rest] = (long)unslept;

    const struct masked_wait masked = masked_wait_begin(mask_among(number, shape, given));
    wait_is_on_ring = number == IO_URING_ENTER;
    const long result = NEXT_OF(make_call)(number, now[1], now[2], now[3], now[4], now[5], now[6]);
    wait_is_on_ring = false;
    masked_wait_end(masked);
    return result;
}

static long wait_in(long number, long a, long b, long c, long d, long e, long f)
{
    const long given[1 + ARGUMENTS] = {0, a, b, c, d, e, f};
    const struct shape shape = shape_of(number, b);
    struct wait wait = number == SYS_clock_nanosleep && a != CLOCK_REALTIME
                           ? wait_begin_on((clockid_t)a)
                           : wait_begin((int)given[shape.ms] > 0 || given[shape.length]);
    struct timespec unslept;
    long result;

    do
        result = try_once(&wait, number, shape, given, &unslept);
    while (wait_goes_on(&wait, result));
    if (result == -1 && errno == EINTR && given[shape.rest])
        *(struct timespec *)given[shape.rest] = unslept;
    return result;
}

static long futex_by(long number, long word, long operation, long c, long d, long e, long f)
{
    system_call *const call = shape_of_futex(operation).waits ? wait_in : NEXT_OF(make_call);

    if ((int)operation == FUTEX_WAIT_BITSET_PRIVATE &&
        !memory_is_readable((uintptr_t)(word - word % WORD_BYTES)))
        return call(number, word, operation, c, d, e, f);
    return sampler_lock_hooks.futex(call, word, operation, c, d, e, f);
}

static enum transfer_kind transfer_kind_of(long number)
{
    switch (number) {
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_accept:
    case SYS_accept4:
        return RECEIVING;
    case SYS_write:
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
        return SENDING;
    default:
        return number == SYS_connect ? CONNECTING : NO_TRANSFER;
    }
}

static long finish(struct transfer *transfer, long number, void *b, long c, long d)
{
    switch (number) {
    case SYS_write:
        return transfer_finish(transfer, b, (size_t)c, 0);
    case SYS_writev:
        return transfer_finish_parts(transfer, b, (size_t)c, 0);
    case SYS_sendto:
    case SYS_recvfrom:
        return transfer_finish(transfer, b, (size_t)c, (int)d);
    case SYS_sendmsg:
    case SYS_recvmsg:
        return transfer_finish_message(transfer, b, (int)c);
    default:
        return transfer->cut_at;
    }
}

static long transfer_by(long number, long a, long b, long c, long d, long e, long f)
{
    RETURN_TRANSFERRED((int)a, transfer_kind_of(number),
                       NEXT_OF(make_call)(number, a, b, c, d, e, f),
                       finish(&transfer, number, (void *)b, c, d));
}

static long exec_by(long number, long a, long b, long c, long d, long e, long f)
{
    const bool has_folder = number == SYS_execveat;
    const char *const path = (const char *)(has_folder ? b : a);
    long *const variables = has_folder ? &d : &c;

    *variables =
        (long)VARIABLES_FOR((char **)*variables, has_folder ? (int)a : AT_FDCWD, path, false);
    const struct exec_state state = exec_state_for_successor(path, (char **)*variables);
    const long result = NEXT_OF(make_call)(number, a, b, c, d, e, f);

    exec_state_take_back(state);
    return result;
}

static long exit_by(long number, long status, long b, long c, long d, long e, long f)
{
    ending_announce_exit((int)status);
    return NEXT_OF(make_call)(number, status, b, c, d, e, f);
}

static bool makes_signal_fatal(int number, const struct kernel_action *action)
{
    return number > 0 && number < NSIG && !(SIGNAL_BIT(number) & UNBLOCKABLE_SIGNALS) &&
           program_action_default_is_fatal(number) && memory_is_readable((uintptr_t)action) &&
           (uintptr_t)action->handler == (uintptr_t)SIG_DFL;
}

/* A launcher that resets every signal in this way would die of the next tick. */
static long set_action_by(long number, long which, long action, long old, long size, long e, long f)
{
    if (!program_actions_are_fronted() || !session_is_ours())
        return NEXT_OF(make_call)(number, which, action, old, size, e, f);
    if (!makes_signal_fatal((int)which, (const struct kernel_action *)action)) {
        if (hazard_in_action((int)which, (uintptr_t)action))
            guard_forbid(NOTE_OWN_HANDLERS);
        return NEXT_OF(make_call)(number, which, action, old, size, e, f);
    }
    if (NEXT_OF(make_call)(number, which, 0, old, size, e, f) != 0)
        return -1;
    return handlers_change((int)which, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static __typeof__(make_call) *maker_of(long number, long first, long second)
{
    if (seccomp_call_confines(number, first))
        return seccomp_make_call;
    if (number == SYS_exit_group)
        return exit_by;
    if (number == SYS_rt_sigaction)
        return set_action_by;
    if (number == SYS_futex && &sampler_lock_hooks)
        return futex_by;
    if (shape_of(number, second).waits)
        return wait_in;
    if (transfer_kind_of(number) != NO_TRANSFER)
        return transfer_by;
    return number == SYS_execve || number == SYS_execveat ? exec_by : NEXT_OF(make_call);
}

/* This ends in a jump, because clone may return on another stack. */
long make_call(long number, long a, long b, long c, long d, long e, long f)
{
    return maker_of(number, a, b)(number, a, b, c, d, e, f);
}
