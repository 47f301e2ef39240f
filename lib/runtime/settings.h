/* The SAMPLER_ variables. docs/settings.md describes them. */
#ifndef RUNTIME_SETTINGS_H
#define RUNTIME_SETTINGS_H

#include "format/records.h"

struct settings {
    const char *output; /* or NULL */
    enum profile_mode mode;
    uint64_t interval_ns;
    bool starts_paused;
    uint64_t delay_ns;
    int toggle_signal;  /* or 0 */
    uint64_t rotate_ns; /* or 0 */
    uint64_t keep;      /* or 0 */
};

/* Told of each wrong setting: "NAME", "value", "what is wrong", "what happens instead". */
typedef void settings_complaint(const char *name, const char *value, const char *problem,
                                const char *instead);

/* A wrong setting leaves its default in place. `complain` may be NULL. */
struct settings settings_read(char *const *variables, settings_complaint *complain);

#endif
