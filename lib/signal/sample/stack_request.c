#include "signal/sample/stack_request.h"

#include "signal/base/intern.h"
#include "signal/clock/wall.h"
#include "signal/language/language.h"
#include "signal/program/sigprof.h"
#include "signal/state/session.h"

/* More than the frames that a sample has room for. */
enum { MAX_FINGERPRINTED_BYTES = 256 << 10 };

/* Guarded by the thread's inspection lock, but for the atomic. */
struct stack_request {
    uintptr_t unknown;
    uint64_t fingerprint;
    uint64_t first_asked_at, due_at;
    atomic_bool is_open;
};

THREAD_PART(struct stack_request, request_of);

/* The kernel starts these again after a handler, or else their wrapper goes on with them. */
static bool survives_a_signal(long call)
{
    static const uint16_t calls[] = {
        SYS_futex,   SYS_nanosleep, SYS_clock_nanosleep, SYS_ppoll,       SYS_pselect6,  SYS_read,
        SYS_readv,   SYS_recvfrom,  SYS_recvmsg,         SYS_epoll_pwait, SYS_write,     SYS_writev,
        SYS_sendto,  SYS_sendmsg,   SYS_connect,         SYS_accept,      SYS_accept4,   SYS_wait4,
        SYS_waitid,  SYS_openat,    SYS_fcntl,           SYS_flock,       SYS_fdatasync, SYS_fsync,
        SYS_pread64, SYS_pwrite64,
#ifdef SYS_poll
        SYS_poll,    SYS_select,    SYS_epoll_wait,
#endif
    };

    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (calls[i] == call)
            return true;
    }
    return false;
}

/* The native frames below `unknown` are left out: they change as the wait goes on. */
static uint64_t fingerprint_of(const struct thread *thread, uintptr_t sp, uintptr_t unknown)
{
    const size_t size = thread->frames_end - unknown;

    if (!range_holds(thread->stack, sp) || unknown < sp || unknown > thread->frames_end)
        return 0;
    return intern_hash(sp, (struct bytes){(const void *)unknown, size < MAX_FINGERPRINTED_BYTES
                                                                     ? size
                                                                     : MAX_FINGERPRINTED_BYTES});
}

uint64_t stack_request_prepare(struct thread *thread, long call, uintptr_t sp, uintptr_t unknown)
{
    struct stack_request *const request = request_of(thread);

    if (!survives_a_signal(call) || program_sigprof_has_stepped_aside(thread))
        return 0;
    const uint64_t fingerprint = fingerprint_of(thread, sp, unknown);
    if (fingerprint != request->fingerprint)
        request->first_asked_at = request->due_at = 0;
    request->unknown = unknown;
    request->fingerprint = fingerprint;
    return fingerprint;
}

/* The JVM has no answer during a collection, so the request comes again, ever more seldom. */
bool stack_request_is_due(struct thread *thread, uint64_t now)
{
    struct stack_request *const request = request_of(thread);

    if (!wall_wants_stack(thread, request->fingerprint) || now < request->due_at)
        return false;
    if (request->first_asked_at == 0)
        request->first_asked_at = now;
    request->due_at = now + (now - request->first_asked_at) + session->interval_ns;
    wall_note_request(thread);
    request->is_open = true;
    return true;
}

void stack_request_send(const struct thread *thread)
{
    program_sigprof_poke(thread);
}

static void tell_stack(void *context)
{
    struct thread *const thread = current_thread;
    const struct stack_request *request = request_of(thread);
    const uintptr_t sp = *arch_register(context, REGISTER_SP);
    const int saved_errno = errno;
    char name[THREAD_NAME_BYTES];
    struct trace trace;

    if (fingerprint_of(thread, sp, request->unknown) != request->fingerprint)
        return;
    const uint8_t flags = language_walk(thread, context, &trace);
    memcpy(name, thread->name, sizeof name);
    language_name_thread(thread, -1, name);
    thread_set_name(thread, name);
    if (!(flags & SAMPLE_UNWALKED))
        wall_tell_stack(thread, request->fingerprint, &trace, flags);
    errno = saved_errno;
}

HOT bool stack_request_answer(ucontext_t *context)
{
    struct thread *const thread = current_thread;

    if (!thread || !request_of(thread)->is_open)
        return false;
    request_of(thread)->is_open = false;
    if (lock_try(&thread->inspection)) {
        thread_run_on_own_stack(tell_stack, context);
        lock_release(&thread->inspection);
    }
    return true;
}
