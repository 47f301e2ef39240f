/* The memory that the library maps, all of which counts against the program's limits. It starts
 * with little, and grows on need. Signal-safe, with no lock. */
#ifndef BASE_FOOTPRINT_H
#define BASE_FOOTPRINT_H

#include "signal/base/memory.h"

enum footprint_kind {
    FOOTPRINT_BASE,   /* what there is no profile without */
    FOOTPRINT_GROWTH, /* a table or buffer; this and the next each get a small share of RLIMIT_AS */
    FOOTPRINT_STACK,  /* a thread's; these are too many to list, so their owner does */
    FOOTPRINT_KINDS,
};

/* Zeroed memory, or NULL. */
void *footprint_take(size_t size, enum footprint_kind kind);
void footprint_give_back(void *memory, size_t size, enum footprint_kind kind);

/* Where a handler should ask for a mapping: far from the program's, since it may have just unmapped
 * a range that it means to map again with MAP_FIXED. */
uintptr_t footprint_place_for(size_t size);

/* Gives what `place` points to, having taken it as growth if nobody has yet. May be NULL. */
void *footprint_take_once(void *_Atomic *place, size_t size);

/* For what glibc has mapped on our behalf. */
void footprint_adopt(struct address_range range);
void footprint_disown(struct address_range range);

/* The library's own image. */
struct address_range footprint_of_library(void);

/* Visits that, and all that was taken or adopted but for the signal stacks. */
void footprint_visit(void (*visit)(struct address_range range, void *argument), void *argument);

/* From now on, what is taken is kept out of the program's mlockall. */
void footprint_stay_unlocked(void);

#endif
