/* Reads .eh_frame and its index, for the walker and for the symbolizer: an FDE describes one
 * function, and a CIE holds what several share. Nothing is read outside the bytes given.
 * Signal-safe. */
#ifndef UNWIND_EH_FRAME_H
#define UNWIND_EH_FRAME_H

#include "signal/unwind/modules/segment.h"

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
enum eh_frame_entry eh_frame_read(struct segment around, uintptr_t *at, struct fde *fde);

/* Sorted by `start`. Both members count from the origin. */
struct eh_frame_index {
    uintptr_t origin;
    const struct eh_frame_row {
        int32_t start, fde;
    } * rows;
    size_t count;
};

/* The linker's, from the .eh_frame_hdr at that address. It has no rows if it cannot be read. */
struct eh_frame_index eh_frame_index_at(struct segment around, uintptr_t address);

/* The FDE of the last function to start at or before the address, which may also end before it; or
 * 0. A damaged index can give any address. */
uintptr_t eh_frame_find(struct eh_frame_index index, uintptr_t address);

/* Signed LEB128. */
int64_t eh_frame_signed(struct cursor *cursor);

#endif
