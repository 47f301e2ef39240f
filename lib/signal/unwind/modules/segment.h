/* Bytes of a module, with the address that they have in the target. */
#ifndef UNWIND_SEGMENT_H
#define UNWIND_SEGMENT_H

#include "format/cursor.h"

struct segment {
    uintptr_t address;
    const uint8_t *data;
    size_t size;
};

static inline bool segment_holds(struct segment segment, uintptr_t address)
{
    return address - segment.address < segment.size;
}

/* From the address to the segment's end; or no bytes. */
static inline struct bytes segment_from(struct segment segment, uintptr_t address)
{
    const uintptr_t offset = address - segment.address;

    return offset < segment.size ? (struct bytes){segment.data + offset, segment.size - offset}
                                 : (struct bytes){"", 0};
}

#endif
