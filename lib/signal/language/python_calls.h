/* Before 3.11, each Python frame has a call of the interpreter's loop to itself, and nothing on the
 * C stack says which. This pairs them by counting. Signal-safe, with no lock. */
#ifndef LANGUAGE_PYTHON_CALLS_H
#define LANGUAGE_PYTHON_CALLS_H

#include "format/records.h"
#include "signal/language/python_objects.h"

struct python_calls {
    const struct reader *reader;
    const uint64_t *native;
    uint32_t native_count;
    bool is_complete;
    uint32_t next;        /* among the native frames */
    uint32_t last;        /* the last that was given */
    uint32_t calls_left;  /* from `next` outwards */
    uint32_t frames_left; /* Python's */
};

struct python_calls python_calls_in(const struct reader *reader, const uint64_t *native,
                                    uint32_t native_count, bool is_complete,
                                    uint32_t python_frames);

/* The index of the native frame that runs the next Python frame outwards. It is native_count for
 * one that lies beyond the end of a truncated stack. */
uint32_t python_calls_next(struct python_calls *calls);

/* Whether the native frame is in the loop's symbol. */
bool python_is_in_loop(const struct reader *reader, uint64_t frame);

#endif
