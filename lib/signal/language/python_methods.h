/* Turns the interpreter's frames into ours: a method and a line. Its name, file and first line are
 * read anew for every sample, since its code may be freed and the address used again. Signal-safe.
 */
#ifndef LANGUAGE_PYTHON_METHODS_H
#define LANGUAGE_PYTHON_METHODS_H

#include "format/records.h"
#include "signal/language/python_objects.h"

enum { PYTHON_RECENT_CALLS = 31 };

/* What one walk has named. Its code cannot be freed meanwhile, and a stack repeats itself. Starts
 * out as zeros. */
struct python_recent {
    struct python_call {
        uintptr_t code;
        uint64_t instruction; /* as the frame has it */
        uint64_t frame;
    } calls[PYTHON_RECENT_CALLS];
};

/* Gives a MODULE_MANAGED frame, or 0 for a frame that Python's own tracebacks leave out, as it has
 * not begun. Returns false if what is at that address is no frame. */
bool python_name_frame(struct reader *reader, struct python_recent *recent, uintptr_t address,
                       uint64_t *frame);

#endif
