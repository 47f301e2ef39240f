/* What made this process's profile worse than was asked for. The next chunk says it, and the reader
 * passes it on. Signal-safe. */
#ifndef STATE_NOTES_H
#define STATE_NOTES_H

#include "format/records.h"

enum note {
    /* Facts about how the profile was taken. */
    NOTE_PERF_FILTERED,
    NOTE_PERF_DENIED,
    NOTE_PERF_NO_MEMORY,
    NOTE_PERF_NO_RESOURCES,
    NOTE_NO_DISPATCH,
    NOTE_OWN_HANDLERS,
    NOTE_DEBUGGED,
    NOTE_MANY_CALLS,
    NOTE_ITIMER_TAKEN,
    NOTE_TIMER_GIVEN_BACK,
    NOTE_LEFT_UNLOCKED,
    NOTE_NO_DESCRIPTOR,
    NOTE_GOVERNED,
    NOTE_DURATION_OVER,
    NOTE_THINNED,
    NOTE_UNSEEN_MEMORY,
    NOTE_SMALL_RING,
    NOTE_LAST_FACT = NOTE_SMALL_RING,

    /* Flaws in it. */
    NOTE_TICKS_MISSED,
    NOTE_NO_TIMER,
    NOTE_NO_THREAD_MEMORY,
    NOTE_NO_LIBUNWIND,
    NOTE_LIBUNWIND_GAVE_UP,
    NOTE_TOO_MANY_MODULES,
    NOTE_WRITE_FAILED,
    NOTE_FILE_SIZE_LIMIT,
    NOTE_SIGPROF_LEFT_BLOCKED,
    NOTE_DETACHED,
    NOTE_LABELS_REFUSED,
    NOTE_NO_OBSERVER,
    NOTE_OBSERVER_LEFT,
    NOTE_WAITS_HIDDEN,
    NOTE_UNKNOWN_PYTHON,
    NOTE_TOO_MANY_METHODS,
    NOTE_NO_JAVA_AGENT,
    NOTE_JVM_REFUSED,
    NOTE_UNKNOWN_JVM,
    NOTE_NO_JAVA_HEAP,
    NOTE_NO_JAVA_LOCKS,
    NOTE_NO_EVENT_MEMORY,
    NOTE_OWN_ALLOCATOR,
    NOTE_COUNT,
};

void note_raise(enum note note);

/* For the drainer: a note that the current file does not have yet, or false. */
bool note_take_unwritten(struct note_record *record);
void note_mark_all_unwritten(void);

#endif
