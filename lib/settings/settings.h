/* The SAMPLER_ variables, which are also the options of `sampler record`. docs/recording.md
 * describes them. */
#ifndef SETTINGS_SETTINGS_H
#define SETTINGS_SETTINGS_H

#include "format/records.h"

/* The wrappers of the allocator and of locks, beside the library. */
#define HEAP_LIBRARY "libsampler-heap.so"
#define LOCKS_LIBRARY "libsampler-locks.so"

enum { DEFAULT_HEAP_PERIOD = 512 << 10 };

/* With no wish, wrappers are at work if they have been preloaded. */
enum wish { WISH_NONE, WISH_ON, WISH_OFF };

struct settings {
    const char *output; /* or NULL */
    enum profile_mode mode;
    bool forces_perf;      /* whatever seccomp filters there are */
    uint64_t safe_filters; /* see signal/base/seccomp.h */
    uint64_t interval_ns;
    bool starts_paused;
    uint64_t delay_ns;
    uint64_t duration_ns; /* from the end of the delay; or 0 */
    int toggle_signal;    /* or 0 */
    uint64_t rotate_ns;   /* or 0 */
    uint64_t keep;        /* or 0 */
    enum wish heap, locks;
    uint64_t heap_period; /* in bytes */
};

/* Gives a variable's value, which must last, or NULL. */
typedef const char *settings_lookup(const char *name);

/* Is told of each wrong setting: its name, its value, what is wrong, and what happens instead. */
typedef void settings_complaint(const char *name, const char *value, const char *problem,
                                const char *instead);

/* A wrong setting leaves its default in place. `complain` may be NULL. */
struct settings settings_read(settings_lookup *lookup, settings_complaint *complain);

#endif
