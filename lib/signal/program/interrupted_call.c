#include "signal/program/interrupted_call.h"

#include <fcntl.h>

#include "signal/base/text.h"
#include "signal/program/actions.h"
#include "signal/program/wait.h"

/* The waits that SA_RESTART governs, from signal(7). Others, such as fork, always start again. */
static bool is_restartable_wait(long call, const ucontext_t *context)
{
    enum { FUTEX_COMMAND_MASK = 0x7f, PLAIN_WAIT = 0, BITSET_WAIT = 9 };
    static const uint16_t calls[] = {
        SYS_read,     SYS_readv,        SYS_write,           SYS_writev,   SYS_ioctl,
        SYS_openat,   SYS_wait4,        SYS_waitid,          SYS_accept,   SYS_accept4,
        SYS_connect,  SYS_recvfrom,     SYS_recvmsg,         SYS_recvmmsg, SYS_sendto,
        SYS_sendmsg,  SYS_flock,        SYS_fcntl,           SYS_splice,   SYS_sendfile,
        SYS_sendmmsg, SYS_mq_timedsend, SYS_mq_timedreceive,
#ifdef SYS_open
        SYS_open,
#endif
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

/* The first of these that is pending and has a handler of the program's, or 0. While ours block
 * everything, even an ignored signal is left pending. */
static int next_for_program(uint64_t among)
{
    for (uint64_t left = sys_pending_signals() & among & ~SIGNAL_BIT(SIGPROF); left;
         left &= left - 1) {
        const int number = __builtin_ctzll(left) + 1;
        if (program_action_has_handler(program_action_get(number)) ||
            program_action_is_hidden(number))
            return number;
    }
    return 0;
}

bool interrupted_call_undo(ucontext_t *context)
{
    const long failed = arch_failed_call(context, EINTR);

    if (next_for_program(~*signal_bits(&context->uc_sigmask)) || wait_excuse() || failed < 0 ||
        failed == SYS_close || failed == SYS_connect)
        return false;
    arch_repeat_failed_call(context, failed);
    return true;
}

static bool is_ring(uint64_t file)
{
    static const char ring[] = "anon_inode:[io_uring]";
    char buffer[48], target[sizeof ring];
    struct sink path = TEXT_IN(buffer);

    text_add(&path, "/proc/self/fd/");
    text_add_number(&path, file, 10, 0);
    return sys(readlinkat, AT_FDCWD, text_finish(&path), target, sizeof target) ==
               sizeof ring - 1 &&
           memcmp(target, ring, sizeof ring - 1) == 0;
}

/* The kernel has overwritten the call's number, but no other wait takes a ring and three small
 * numbers. */
static bool has_arguments_of_ring(const ucontext_t *context)
{
    enum { MAX_ENTRIES = 1 << 16, GET_EVENTS = 1, REGISTERED_RING = 16, MAX_FLAGS = 0xff };
    const uint64_t file = arch_call_argument(context, 0), wanted = arch_call_argument(context, 2);
    const uint64_t flags = arch_call_argument(context, 3);

    return arch_call_argument(context, 1) <= MAX_ENTRIES && wanted > 0 && wanted <= MAX_ENTRIES &&
           flags & GET_EVENTS && flags <= MAX_FLAGS &&
           (flags & REGISTERED_RING ? file < REGISTERED_RING : is_ring(file));
}

/* io_uring_enter runs the thread's deferred work before it sleeps, and that may send the tick. */
static void resume_wait_on_ring(ucontext_t *context)
{
    const bool is_inline = has_arguments_of_ring(context);

    if ((is_inline || wait_is_on_ring) && !next_for_program(~*signal_bits(&context->uc_sigmask)) &&
        !wait_excuse() && is_inline)
        arch_repeat_failed_call(context, IO_URING_ENTER);
}

HOT void interrupted_call_repair(ucontext_t *context)
{
    const uint64_t blocked = *signal_bits(&context->uc_sigmask);
    const bool was_answered = wait_take_answer();

    if (arch_call_has_failed(context, EINTR)) {
        /* If the wait had a mask, the old one is back, and has shut out the signal that ended it.
         */
        if (next_for_program(blocked))
            wait_excuse();
        else if (!was_answered)
            resume_wait_on_ring(context);
    } else if (arch_restarting_call(context) >= 0) {
        const int next = next_for_program(~blocked);
        if (next == 0)
            return;
        const struct program_action action = program_action_get(next);
        if (program_action_has_handler(action) && !(action.flags & SA_RESTART))
            interrupted_call_fail(context);
    }
}
