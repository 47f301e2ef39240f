#include "signal/base/footprint.h"

#include <stdatomic.h>
#include <sys/resource.h>

#include "signal/base/sys.h"

enum {
    FREE_GROWTH_BYTES = 256 << 10,
    SHARE_OF_LIMIT = 16, /* one part in this many */
    MAX_LISTED = 128,    /* whatever grows does so in a few steps */
};

/* The linker defines these. */
extern const char __ehdr_start[] NOT_EXPORTED;
extern const char _end[] NOT_EXPORTED;

static struct {
    _Atomic uintptr_t low;
    _Atomic size_t size;
} listed[MAX_LISTED];

/* Counted apart, or many threads would leave no room for the ring that they need. */
static _Atomic size_t grown[FOOTPRINT_KINDS];
static atomic_bool stays_unlocked;

static bool exceeds_share(int resource, size_t size)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    sys(prlimit64, 0, resource, NULL, &limit);
    return size > FREE_GROWTH_BYTES + limit.rlim_cur / SHARE_OF_LIMIT;
}

/* Puts `low` in the place of `old`, which is 0 for a free one. */
static void relist(uintptr_t old, uintptr_t low, size_t size)
{
    for (size_t i = 0; i < MAX_LISTED; i++) {
        if (listed[i].low == old &&
            atomic_compare_exchange_strong(&listed[i].low, &(uintptr_t){old}, low)) {
            if (low)
                listed[i].size = size;
            return;
        }
    }
}

void footprint_adopt(struct address_range range)
{
    if (stays_unlocked)
        sys(munlock, range.low, range.high - range.low);
    relist(0, range.low, range.high - range.low);
}

void footprint_disown(struct address_range range)
{
    relist(range.low, 0, 0);
}

/* The kernel fills the address space from the libraries down. An address that is taken, or that the
 * processor lacks, only leaves the choice to the kernel. */
uintptr_t footprint_place_for(size_t size)
{
    const uintptr_t distance = UINT64_C(64) << 30, window = UINT64_C(4) << 30;
    static _Atomic uintptr_t used;

    return (uintptr_t)__ehdr_start - distance + atomic_fetch_add(&used, page_end(size)) % window;
}

/* A stack is taken inside a call of the program's in which libc maps one too. */
static void *map(size_t size, enum footprint_kind kind)
{
    if (kind == FOOTPRINT_STACK)
        return sys_allocate(size);
    const long address = sys(mmap, footprint_place_for(size), size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    return address < 0 ? NULL : (void *)address;
}

void *footprint_take(size_t size, enum footprint_kind kind)
{
    const size_t growth = kind == FOOTPRINT_BASE ? 0 : page_end(size);
    const size_t total = atomic_fetch_add(&grown[kind], growth) + growth;
    const bool is_refused = growth && total > FREE_GROWTH_BYTES &&
                            (exceeds_share(RLIMIT_AS, total) || exceeds_share(RLIMIT_DATA, total));
    void *memory = is_refused ? NULL : map(size, kind);

    if (!memory) {
        grown[kind] -= growth;
        return NULL;
    }
    if (stays_unlocked)
        sys(munlock, memory, size);
    if (kind != FOOTPRINT_STACK)
        relist(0, (uintptr_t)memory, size);
    return memory;
}

void footprint_give_back(void *memory, size_t size, enum footprint_kind kind)
{
    if (kind != FOOTPRINT_STACK)
        relist((uintptr_t)memory, 0, 0);
    sys(munmap, memory, size);
    grown[kind] -= kind == FOOTPRINT_BASE ? 0 : page_end(size);
}

HOT void *footprint_take_once(void *_Atomic *place, size_t size)
{
    void *memory = *place ? NULL : footprint_take(size, FOOTPRINT_GROWTH);

    if (memory && !atomic_compare_exchange_strong(place, &(void *){NULL}, memory))
        footprint_give_back(memory, size, FOOTPRINT_GROWTH);
    return *place;
}

struct address_range footprint_of_library(void)
{
    return (struct address_range){(uintptr_t)__ehdr_start, page_end((uintptr_t)_end)};
}

void footprint_visit(void (*visit)(struct address_range range, void *argument), void *argument)
{
    visit(footprint_of_library(), argument);
    for (size_t i = 0; i < MAX_LISTED; i++) {
        const uintptr_t low = listed[i].low;
        if (low)
            visit((struct address_range){low, page_end(low + listed[i].size)}, argument);
    }
}

void footprint_stay_unlocked(void)
{
    stays_unlocked = true;
}
