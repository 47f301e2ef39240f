/* The title that a process gives itself for `ps`, by writing over its first argument. */
#ifndef RECORD_TITLE_H
#define RECORD_TITLE_H

#include "format/cursor.h"

/* Call before main. `original` is a copy of `argument`, perhaps cut short, and must last. */
void title_watch(const char *argument, const char *original);

/* No bytes if there is none. They last until the next call. Signal-safe; for the drainer. */
struct bytes title_now(void);

/* For a process of our own, as far as there is room. Signal-safe. */
void title_replace(const char *title);

#endif
