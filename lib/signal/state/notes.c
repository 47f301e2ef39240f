#include "signal/state/notes.h"

#include <stdatomic.h>

#include "format/sink.h"

static const char *const texts[NOTE_COUNT] = {
    [NOTE_PERF_FILTERED] = "perf events were not used, because of a seccomp filter",
    [NOTE_PERF_DENIED] = "the kernel denied perf events (see kernel.perf_event_paranoid)",
    [NOTE_PERF_NO_MEMORY] = "some threads had no perf event: RLIMIT_MEMLOCK is too low",
    [NOTE_PERF_NO_RESOURCES] = "some threads had no perf event: RLIMIT_NOFILE or RLIMIT_NPROC "
                               "is too low",
    [NOTE_TICKS_MISSED] = "some threads ran mostly between scheduler ticks: their totals are "
                          "right, but their functions' shares come from few samples",
    [NOTE_NO_DISPATCH] = "sampled on the scheduler tick: the hrtimer clock needs Syscall User "
                         "Dispatch (x86-64, Linux 5.11)",
    [NOTE_OWN_HANDLERS] = "sampled on the scheduler tick in a process that uses SIGSYS, or has "
                          "signal handlers that bypass libc",
    [NOTE_DEBUGGED] = "sampled on the scheduler tick, because of a debugger",
    [NOTE_MANY_CALLS] = "sampled on the scheduler tick while a thread made many system calls",
    [NOTE_NO_TIMER] =
        "some threads were not sampled: RLIMIT_SIGPENDING or a seccomp filter left them no timer",
    [NOTE_ITIMER_TAKEN] =
        "the program uses ITIMER_PROF, so sampling used a timer for each thread instead",
    [NOTE_NO_THREAD_MEMORY] = "some threads were not sampled: there was no memory for their "
                              "signal stacks (see RLIMIT_AS)",
    [NOTE_TIMER_GIVEN_BACK] =
        "the program reached RLIMIT_SIGPENDING, so ITIMER_PROF replaced a thread's timer",
    [NOTE_LEFT_UNLOCKED] = "the library's memory was left out of mlockall, to fit RLIMIT_MEMLOCK",
    [NOTE_NO_DESCRIPTOR] =
        "the file was opened for each write, to leave RLIMIT_NOFILE to the program",
    [NOTE_GOVERNED] =
        "some threads were sampled less often, since unwinding took over a third of their CPU time",
    [NOTE_DURATION_OVER] = "sampling ended after SAMPLER_DURATION, and the program kept running",
    [NOTE_THINNED] =
        "allocations of some sizes were sampled less often, since they came to gigabytes a second",
    [NOTE_UNSEEN_MEMORY] = "most of a process's memory was not seen to be allocated: it is static "
                           "or mapped, or comes from an allocator of the program's own",
    [NOTE_SMALL_RING] = "the sample buffer was kept small to fit RLIMIT_AS or RLIMIT_DATA",
    [NOTE_NO_LIBUNWIND] = "libunwind (the package libunwind8) could not be loaded, so stacks may "
                          "be truncated at code with unusual unwind data",
    [NOTE_LIBUNWIND_GAVE_UP] = "libunwind failed on some code, where stacks may be truncated",
    [NOTE_TOO_MANY_MODULES] =
        "the program loaded too many different libraries; the later ones have no symbols",
    [NOTE_WRITE_FAILED] = "the profile could not be written for a time, and has a gap",
    [NOTE_FILE_SIZE_LIMIT] = "the profile reached RLIMIT_FSIZE, and later samples are missing",
    [NOTE_SIGPROF_LEFT_BLOCKED] =
        "a thread was not sampled for a time: it had to block SIGPROF, which the program also uses",
    [NOTE_DETACHED] =
        "sampling ended where a process asked for a sandbox (seccomp, or Syscall User "
        "Dispatch) that forbids system calls that sampling needs",
    [NOTE_LABELS_REFUSED] = "some labels are missing: the program used too many, or too long ones",
    [NOTE_NO_OBSERVER] = "some off-CPU time was not sampled: the wall-clock thread could not be "
                         "started (see RLIMIT_NPROC)",
    [NOTE_OBSERVER_LEFT] =
        "off-CPU time was not sampled after a fork, because of ThreadSanitizer or qemu-user",
    [NOTE_WAITS_HIDDEN] = "some waits have no stack: /proc/self/task is not mounted, or is closed "
                          "to a process that has changed its user",
    [NOTE_UNKNOWN_PYTHON] = "a Python interpreter has only native frames: Python frames need "
                            "CPython 3.9 to 3.15, and not a free-threaded or debug build",
    [NOTE_TOO_MANY_METHODS] =
        "some Python, Java or JavaScript functions have no symbols: the function table was full",
    [NOTE_NO_JAVA_AGENT] = "libsampler-jvm.so was not beside libsampler.so. To get it, install a "
                           "JDK (default-jdk-headless), and build and install sampler again",
    [NOTE_JVM_REFUSED] =
        "the Java agent could not be loaded into a JVM; with -agentpath, it says why",
    [NOTE_NO_EVENT_MEMORY] = "some allocations or lock waits were not recorded: there was no "
                             "memory for their stacks (see RLIMIT_AS)",
    [NOTE_OWN_ALLOCATOR] = "a program's allocations were not seen: its allocator is linked into "
                           "it, or comes before libsampler-heap.so in LD_PRELOAD",
    [NOTE_UNKNOWN_JVM] = "a JVM has only native frames: Java frames need HotSpot 8 to 25",
    [NOTE_NO_JAVA_HEAP] = "Java objects were not sampled: that needs JDK 11 or later, and no other "
                          "agent that samples them",
    [NOTE_NO_JAVA_LOCKS] = "waits for Java locks may be missing: the JVM refused the agent",
};

static _Atomic uint64_t raised;
static uint64_t written;

void note_raise(enum note note)
{
    atomic_fetch_or(&raised, UINT64_C(1) << note);
}

bool note_take_unwritten(struct note_record *record)
{
    const uint64_t unwritten = atomic_load(&raised) & ~written;

    if (!unwritten)
        return false;
    const int note = __builtin_ctzll(unwritten);
    written |= UINT64_C(1) << note;
    *record = (struct note_record){bytes_of_text(texts[note]),
                                   note <= NOTE_LAST_FACT ? NOTE_FACT : NOTE_FLAW};
    return true;
}

void note_mark_all_unwritten(void)
{
    written = 0;
}
