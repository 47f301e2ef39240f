#include "signal/host/interrupted_call.h"

#include "signal/base/memory.h"
#include "signal/base/sys.h"
#include "signal/host/actions.h"

/* The waits that SA_RESTART governs, from signal(7). Others, such as fork, always start again. */
static bool is_restartable_wait(long call, const ucontext_t *context)
{
    enum { FUTEX_COMMAND_MASK = 0x7f, PLAIN_WAIT = 0, BITSET_WAIT = 9 };
    static const uint16_t calls[] = {
        SYS_read,     SYS_readv,    SYS_write,        SYS_writev,          SYS_ioctl,
        SYS_open,     SYS_openat,   SYS_wait4,        SYS_waitid,          SYS_accept,
        SYS_accept4,  SYS_connect,  SYS_recvfrom,     SYS_recvmsg,         SYS_recvmmsg,
        SYS_sendto,   SYS_sendmsg,  SYS_flock,        SYS_fcntl,           SYS_splice,
        SYS_sendfile, SYS_sendmmsg, SYS_mq_timedsend, SYS_mq_timedreceive,
    };

    if (call == SYS_futex) {
        const uint64_t command = arch_call_argument(context, 1) & FUTEX_COMMAND_MASK;
        return command == PLAIN_WAIT || command == BITSET_WAIT;
    }
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (calls[i] == call)
            return true;
    }
    return false;
}

void interrupted_call_fail(ucontext_t *context)
{
    if (is_restartable_wait(arch_restarting_call(context), context))
        arch_fail_restarting_call(context, EINTR);
}

static uint64_t pending_for_program(void)
{
    return sys_pending_signals() & ~SIGNAL_BIT(SIGPROF);
}

bool interrupted_call_undo(ucontext_t *context)
{
    const long failed = arch_failed_call(context, EINTR);

    if (failed < 0 || failed == SYS_close || failed == SYS_connect ||
        pending_for_program() & ~*signal_bits(&context->uc_sigmask))
        return false;
    arch_repeat_failed_call(context, failed);
    return true;
}

/* The mask that the call put in place while it waited, or all signals if it had none. */
static uint64_t mask_while_waiting(long call, const ucontext_t *context)
{
    static const struct {
        uint16_t call;
        uint8_t argument;
    } waits[] = {{SYS_rt_sigsuspend, 0}, {SYS_ppoll, 3}, {SYS_epoll_pwait, 4}, {SYS_pselect6, 5}};
    struct memory memory = {.file = -1};
    uint64_t mask = ALL_SIGNALS;

    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
        uint64_t address = arch_call_argument(context, waits[i].argument);
        if (waits[i].call == call &&
            (call != SYS_pselect6 || memory_read(&memory, address, &address)))
            memory_read(&memory, address, &mask);
    }
    return mask;
}

void interrupted_call_repair(ucontext_t *context)
{
    const uint64_t blocked = *signal_bits(&context->uc_sigmask);
    const long failed = arch_failed_call(context, EINTR);

    if (failed >= 0) {
        /* The old mask is back, and has shut out the signal that ended the wait. */
        if (pending_for_program() & blocked & ~mask_while_waiting(failed, context))
            arch_repeat_failed_call(context, failed);
    } else if (arch_restarting_call(context) >= 0) {
        const uint64_t next = pending_for_program() & ~blocked;
        if (next == 0)
            return;
        const struct host_action action = host_action_get(__builtin_ctzll(next) + 1);
        if (host_action_has_handler(action) && !(action.flags & SA_RESTART))
            interrupted_call_fail(context);
    }
}
