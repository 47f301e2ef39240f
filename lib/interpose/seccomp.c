#include "interpose/seccomp.h"

#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <unistd.h>

#include "lifecycle/confinement.h"
#include "lifecycle/linking/next.h"
#include "signal/clock/perf.h"
#include "signal/guard/dispatch.h"

/* Older headers lack it. */
enum { NEW_LISTENER = 1 << 3 };

/* libc's is variadic, and so could not end in a jump. */
EXPORTED int control_process(int option, long a, long b, long c, long d) __asm__("prctl");
NEXT_ENTRY(control_process, "prctl", NULL, false);

bool seccomp_call_confines(long number, long first)
{
    const int option = (int)first;

    return number == SYS_seccomp ||
           (number == SYS_prctl &&
            (option == PR_SET_SECCOMP || option == PR_SET_TSC ||
             option == PR_TASK_PERF_EVENTS_DISABLE || option == SET_DISPATCH));
}

/* The call would silence the thread's event. A later tick opens another. */
static void drop_perf_event(void)
{
    if (!current_thread || !session_is_ours())
        return;
    const uint64_t mask = lock_take_unsignalled(&threads_lock);
    perf_clock.stop(current_thread);
    lock_release_and_restore(&threads_lock, mask);
}

static struct confinement before_prctl(int option, long mode, long program)
{
    if (option == PR_TASK_PERF_EVENTS_DISABLE)
        drop_perf_event();
    if (option == PR_SET_TSC && mode == PR_TSC_SIGSEGV)
        sys_avoid_vdso();
    if (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_FILTER)
        return confinement_by_filter((const struct sock_fprog *)program, false);
    if ((option == PR_SET_SECCOMP && mode == SECCOMP_MODE_STRICT) ||
        (option == SET_DISPATCH && mode != 0))
        return confinement_of_all_calls();
    return (struct confinement){0};
}

/* libseccomp first asks for strict mode with a flag, to see the call fail. */
static struct confinement before_seccomp(unsigned operation, unsigned flags, long program)
{
    if (operation == SECCOMP_SET_MODE_FILTER)
        return confinement_by_filter((const struct sock_fprog *)program,
                                     flags & SECCOMP_FILTER_FLAG_TSYNC);
    if (operation == SECCOMP_SET_MODE_STRICT && flags == 0 && !program)
        return confinement_of_all_calls();
    return (struct confinement){0};
}

long seccomp_make_call(long number, long a, long b, long c, long d, long e, long f)
{
    const int saved_errno = errno;
    const struct confinement confinement = number == SYS_seccomp
                                               ? before_seccomp((unsigned)a, (unsigned)b, c)
                                               : before_prctl((int)a, b, c);

    errno = saved_errno;
    const long result = NEXT(syscall)(number, a, b, c, d, e, f);
    /* Any other positive result names a thread that could not be given the filter. */
    if (result < 0 || (result > 0 && !(number == SYS_seccomp && b & NEW_LISTENER)))
        confinement_cancel(confinement);
    return result;
}

static NOT_INLINED int confine(int option, long a, long b, long c, long d)
{
    const int saved_errno = errno;
    const struct confinement confinement = before_prctl(option, a, b);

    errno = saved_errno;
    const int result = NEXT_OF(control_process)(option, a, b, c, d);
    if (result < 0)
        confinement_cancel(confinement);
    return result;
}

int control_process(int option, long a, long b, long c, long d)
{
    return (seccomp_call_confines(SYS_prctl, option) ? confine : NEXT_OF(control_process))(
        option, a, b, c, d);
}
