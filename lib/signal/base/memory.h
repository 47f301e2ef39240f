/* Reads the program's memory without faulting. Signal-safe. */
#ifndef SIGNAL_BASE_MEMORY_H
#define SIGNAL_BASE_MEMORY_H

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

enum { MEMORY_REMEMBERED_PAGES = 32 };

/* One walk's view. Outside `safe`, the kernel is asked about each page, once. */
struct memory {
    struct address_range safe; /* the part of the thread's stack that is in use */
    struct address_range run;  /* checked pages in a row; see memory_enter_stack */
    int own_tid;               /* 0 until needed, and -1 if it is of no use */
    int file; /* /proc/self/mem, to read what another thread may unmap meanwhile, or -1 */
    /* Takes a page that an earlier walk found readable to be so still. Only for use under
     * fault_guard, and for pointers that are seldom stale. */
    bool trusts_earlier_walks;
    bool has_pages; /* until then the next is not set, since most walks never need it */
    uintptr_t pages[MEMORY_REMEMBERED_PAGES]; /* other checked pages */
};

/* The same as {.file = file}, and quicker. */
static inline void memory_init(struct memory *memory, int file)
{
    memory->safe = memory->run = (struct address_range){0, 0};
    memory->own_tid = 0;
    memory->file = file;
    memory->trusts_earlier_walks = memory->has_pages = false;
}

/* Says that reads will go up from here, on a stack whose end is unknown. Many pages of it are then
 * checked at a time. */
static inline void memory_enter_stack(struct memory *memory, uintptr_t lowest)
{
    memory->run.low = memory->run.high = lowest - lowest % PAGE_BYTES;
}

/* These make the next read of one page, or of any, ask the kernel again. The second gives false if
 * no page was trusted. */
void memory_doubt(uintptr_t address);
bool memory_doubt_all(void);

/* Whether the word at that address is. */
bool memory_is_readable(uintptr_t address);
bool memory_read_unknown(struct memory *memory, uintptr_t address, uint64_t *word);

static inline READS_ANYTHING bool memory_read(struct memory *memory, uintptr_t address,
                                              uint64_t *word)
{
    if (address % WORD_BYTES != 0 ||
        !(range_holds(memory->safe, address) || range_holds(memory->run, address)))
        return memory_read_unknown(memory, address, word);
    *word = *(const volatile uint64_t *)address;
    return true;
}

#endif
