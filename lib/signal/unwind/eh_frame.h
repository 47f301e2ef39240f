/* Reads the entries of .eh_frame: an FDE describes one function, and a CIE holds what several
 * share. Nothing is read outside the bytes given. Signal-safe. */
#ifndef UNWIND_EH_FRAME_H
#define UNWIND_EH_FRAME_H

#include "format/cursor.h"

/* With what its CIE says. */
struct fde {
    uintptr_t start; /* of the function */
    uintptr_t size;
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t return_column;
    uint8_t address_encoding;
    bool has_extras; /* each FDE has data of other users, with its length in front */
    bool is_special; /* a signal frame, or marked in a way that is not known here */
    struct bytes common_program;
    struct bytes program;
};

enum eh_frame_entry { EH_FRAME_END, EH_FRAME_CIE, EH_FRAME_FDE, EH_FRAME_UNREADABLE };

/* Reads the entry at `*at`, which is among `around`, and moves on to the next. */
enum eh_frame_entry eh_frame_read(struct bytes around, const uint8_t **at, struct fde *fde);

/* Signed LEB128. */
int64_t eh_frame_signed(struct cursor *cursor);

#endif
