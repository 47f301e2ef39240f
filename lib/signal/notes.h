/* What made this process's profile worse than was asked for. The next chunk says it, and the reader
 * passes it on. Signal-safe. */
#ifndef SIGNAL_NOTES_H
#define SIGNAL_NOTES_H

enum note {
    NOTE_PERF_FILTERED,
    NOTE_PERF_DENIED,
    NOTE_PERF_NO_MEMORY,
    NOTE_PERF_NO_RESOURCES,
    NOTE_TICKS_MISSED,
    NOTE_NO_TIMER,
    NOTE_ITIMER_TAKEN,
    NOTE_NO_THREAD_MEMORY,
    NOTE_SMALL_RING,
    NOTE_NO_LIBUNWIND,
    NOTE_LIBUNWIND_GAVE_UP,
    NOTE_TOO_MANY_MODULES,
    NOTE_WRITE_FAILED,
    NOTE_FILE_SIZE_LIMIT,
    NOTE_SIGPROF_LEFT_BLOCKED,
    NOTE_LABELS_REFUSED,
    NOTE_NO_OBSERVER,
    NOTE_WAITS_HIDDEN,
    NOTE_COUNT,
};

void note_raise(enum note note);

/* For the drainer: a note that the current file does not have yet, or NULL. */
const char *note_take_unwritten(void);
void note_mark_all_unwritten(void);

#endif
