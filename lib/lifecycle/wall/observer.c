#include "lifecycle/wall/observer.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "lifecycle/linking/next.h"
#include "lifecycle/stack_bounds.h"
#include "lifecycle/wall/snapshot.h"
#include "lifecycle/wall/stops.h"
#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/base/message.h"
#include "signal/base/sandbox.h"
#include "signal/clock/wall.h"
#include "signal/record/drain.h"
#include "signal/sample/sampling.h"
#include "signal/sample/stack_request.h"
#include "signal/state/notes.h"

enum {
    STACK_BYTES = 256 << 10,
    FEW_PROCESSES = 256,
    CLONE3 = 435,       /* which older headers lack */
    SETXID_SIGNAL = 33, /* by which glibc has every thread follow a setuid */
};

#define LONGEST_NAP_NS (20 * NS_PER_MS)

extern void __tsan_init(void) __attribute__((weak, visibility("default")));

static struct lock lock;
static pthread_t observer;
static struct address_range stack;
static bool is_started;
static atomic_bool should_stop, has_left;
static _Atomic pid_t observer_tid;

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    value = value > most ? most : value;
    return value < least ? least : value;
}

static void look_at(struct thread *thread, uint64_t now, int memory_file)
{
    const struct watch *watch = wall_watch(thread);
    const uint64_t cpu = sys_time(thread_clock(thread->tid, CPU_CLOCK_EXACT));

    if (now < watch->seen_at) /* it was taken in a moment ago */
        return;
    if (cpu == watch->cpu_seen && watch->is_blocked && !snapshot_is_outdated(thread)) {
        snapshot_catch_up_on_name(thread, now, memory_file);
        wall_note_unchanged(thread, now);
    } else if (cpu >= watch->cpu_seen) {
        snapshot_take(thread, now, cpu, memory_file);
    }
}

/* How long a thread may go without a look: longer, the longer it has slept and the more there are.
 */
static uint64_t rest_for(const struct watch *watch, uint64_t threads)
{
    const uint64_t grace = 100 * NS_PER_MS, per_thread = 500 * NS_PER_US;
    const uint64_t slept = watch->seen_at - watch->ran_at;

    if (watch->has_woken || slept < grace)
        return 0;
    return clamp(slept / 256 * clamp(threads, 4, 1024), 0,
                 clamp(threads * per_thread, LONGEST_NAP_NS, NS_PER_S));
}

/* Returns how long it may be until the next round. */
static uint64_t look_around(uint64_t now, int memory_file)
{
    static uint64_t threads_last_time;
    uint64_t nap = LONGEST_NAP_NS, threads = 0;

    FOR_EACH_THREAD (thread) {
        const uint64_t rest = rest_for(wall_watch(thread), threads_last_time);
        threads++;
        nap = clamp(rest, 0, nap);
        if (now < wall_watch(thread)->seen_at + rest)
            continue;
        now = stops_catch_up();
        if (!lock_try(&thread->inspection))
            continue;
        const bool is_watched = wall_watch(thread)->is_on && session->state == SESSION_RUNNING;
        if (is_watched)
            look_at(thread, now, memory_file);
        const bool asks = is_watched && stack_request_is_due(thread, now);
        lock_release(&thread->inspection);
        if (asks)
            stack_request_send(thread);
    }
    threads_last_time = threads;
    return nap;
}

/* Returns how long to nap. */
static uint64_t make_round(int memory_file)
{
    const uint64_t start = stops_catch_up(), cpu = sys_time(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t rest = look_around(start, memory_file);

    stops_catch_up(); /* a slow disk is no stop */
    drain_if_due(start);
    /* With very many busy threads, look less often rather than take a whole processor. */
    const uint64_t fair = 4 * (sys_time(CLOCK_THREAD_CPUTIME_ID) - cpu);
    const uint64_t nap = clamp(rest > fair ? rest : fair, session->interval_ns, UINT64_MAX);
    stops_expect_nap(nap);
    return nap;
}

static void *observe(void *unused)
{
    observer_tid = (pid_t)sys(gettid);
    sys_restore_signals(ALL_SIGNALS & ~SIGNAL_BIT(SETXID_SIGNAL));
    sys(prctl, PR_SET_NAME, "sampler");
    drain_use_own_descriptors();
    const long memory_file = sys(openat, AT_FDCWD, "/proc/self/mem", O_RDONLY | O_CLOEXEC);

    stops_expect_nap(0);
    for (int changes = session->changes; !should_stop; changes = session->changes) {
        const uint64_t start = vdso_time(CLOCK_MONOTONIC), begins_at = session->begins_at;
        if (session_is_overdue(start))
            sampling_end_duration();
        if (session->state == SESSION_RUNNING && begins_at == 0) {
            session_await_change(changes, make_round(memory_file < 0 ? -1 : (int)memory_file));
            continue;
        }
        if (session->state != SESSION_RUNNING)
            session_await_change(changes, 0);
        else if (start < begins_at)
            session_await_change(changes, begins_at - start);
        else
            sampling_resume();
        stops_expect_nap(0);
    }
    sys(close, memory_file);
    return unused;
}

/* A process can give its own thread back to the program, but not those of its children. */
static bool can_afford_thread(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    sys(prlimit64, 0, RLIMIT_NPROC, NULL, &limit);
    return session_leads_run() || limit.rlim_cur >= FEW_PROCESSES;
}

/* What glibc calls to start a thread and to end it. */
static bool sandbox_spares_thread(void)
{
    static const struct system_call calls[] = {
        {CLONE3, {0}},
        {SYS_clone,
         {CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
          CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID}},
        {SYS_mmap, {0}},
        {SYS_mprotect, {0}},
        {SYS_set_robust_list, {0}},
        {__NR_rseq, {0}},
        {SYS_sched_getaffinity, {0}},
        {SYS_madvise, {0, 0, MADV_DONTNEED}},
        {SYS_exit, {0}},
    };

    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (sandbox_verdict(&calls[i]) == CALL_HARMS)
            return false;
    }
    return true;
}

void observer_start(void)
{
    const int saved_errno = errno;
    pthread_attr_t attributes;

    if (session->mode != MODE_WALL || session->state == SESSION_OFF || !session_is_ours())
        return;
    const uint64_t mask = lock_take_unsignalled(&lock);
    if (!is_started && !has_left) {
        should_stop = false;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        /* The default size is for a program whose thread-local data does not fit in ours. */
        is_started = can_afford_thread() && sandbox_spares_thread() &&
                     (NEXT(pthread_create)(&observer, &attributes, observe, NULL) == 0 ||
                      NEXT(pthread_create)(&observer, NULL, observe, NULL) == 0);
        pthread_attr_destroy(&attributes);
        if (is_started) {
            stack = stack_bounds_of(observer);
            footprint_adopt(stack);
        } else {
            note_raise(NOTE_NO_OBSERVER);
        }
    }
    lock_release_and_restore(&lock, mask);
    errno = saved_errno;
}

/* glibc keeps the stack for the next thread, which may be the program's. */
static void note_end(void)
{
    footprint_disown(stack);
    is_started = false;
}

void observer_stop(void)
{
    int cancellable;

    if (session->mode != MODE_WALL || !session_is_ours())
        return;
    const uint64_t mask = lock_take_unsignalled(&lock);
    if (is_started) {
        should_stop = true;
        session_announce_change();
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
        pthread_join(observer, NULL);
        pthread_setcancelstate(cancellable, NULL);
        while (sys(tgkill, session->pid, observer_tid, 0) == 0)
            sys_sleep(20 * NS_PER_US);
        note_end();
    }
    lock_release_and_restore(&lock, mask);
}

/* These kill a process that starts a thread, if it was forked from one that had threads. qemu-user
 * is known by its lack of seccomp. */
static const char *tool_that_minds(void)
{
    if (__tsan_init)
        return "ThreadSanitizer";
    return sys(prctl, PR_GET_SECCOMP) == -EINVAL ? "qemu-user" : NULL;
}

void observer_before_fork(void)
{
    const bool is_in_use = session->mode == MODE_WALL && session->state != SESSION_OFF;
    const char *const tool = is_in_use ? tool_that_minds() : NULL;

    if (!tool || atomic_exchange(&has_left, true))
        return;
    observer_stop();
    note_raise(NOTE_OBSERVER_LEFT);
    const uint64_t mask = sys_block_signals();
    message(tool, " cannot fork beside the wall-clock thread; sampling only CPU time from now on");
    sys_restore_signals(mask);
}

static void forget_observer(void)
{
    if (is_started)
        note_end();
    lock_release(&lock);
}

AFTER_FORK(forget_observer);
