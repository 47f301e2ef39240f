/* Reads the program's memory without ever faulting. Signal-safe. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "arch/arch.h"

#define READS_ANYTHING __attribute__((no_sanitize_address))

/* How far above the stack pointer a frame may reach, where the stack's end is unknown. */
enum { MAX_FRAME_BYTES = 8 << 20 };

struct address_range {
    uintptr_t low;
    uintptr_t high; /* just past the end */
};

static inline bool range_holds(struct address_range range, uintptr_t address)
{
    return address - range.low < range.high - range.low;
}

/* One walk's view. Memory outside `safe` costs a system call for each page. */
struct memory {
    struct address_range safe; /* the part of the thread's stack that is in use */
    uintptr_t probed_page;
    int file; /* /proc/self/mem, to read what another thread may unmap meanwhile, or -1 */
};

bool memory_is_readable(uintptr_t address);
bool memory_read_unknown(struct memory *memory, uintptr_t address, uint64_t *word);

static inline READS_ANYTHING bool memory_read(struct memory *memory, uintptr_t address,
                                              uint64_t *word)
{
    if (!range_holds(memory->safe, address) || address % WORD_BYTES != 0)
        return memory_read_unknown(memory, address, word);
    *word = *(const volatile uint64_t *)address;
    return true;
}

#endif
