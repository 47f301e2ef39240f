#include "signal/base/memory.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/uio.h>

#include "signal/base/sys.h"

enum {
    LEAST_RUN_PAGES = 4, /* a run that is this long is likely to go on */
    MOST_PAGES_AHEAD = 64,
    MAX_STEP_BYTES = 256 << 10, /* any further up, a page is more likely code than stack */
    PROVEN_PAGES = 512,
};

/* Pages that some walk found readable. */
static BULKY _Atomic uintptr_t proven[PROVEN_PAGES];
static atomic_bool has_proven;

/* Reads are checked by the smallest page that the processor has, which is right for any. */
static uintptr_t small_page_of(uintptr_t address)
{
    return address - address % PAGE_BYTES;
}

/* Compares a word and wakes nobody. Sandboxes allow this call, and emulators check its address. */
static bool page_is_readable(uintptr_t page)
{
    uint32_t nobody_waits = 0;

    if (page == 0)
        return false;
    const long result = sys(futex, page, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &nobody_waits, 0);
    return result == 0 || result == -EAGAIN;
}

bool memory_is_readable(uintptr_t address)
{
    const uintptr_t first = small_page_of(address), last = small_page_of(address + WORD_BYTES - 1);

    return page_is_readable(first) && (last == first || page_is_readable(last));
}

/* How many pages in a row can be read, of `count` at most. One call copies a byte of each, and
 * stops at the first that fails. A seccomp filter might kill on that call. */
static size_t count_readable(struct memory *memory, uintptr_t first, size_t count)
{
    struct iovec pages[MOST_PAGES_AHEAD];
    char bytes[MOST_PAGES_AHEAD];

    if (memory->own_tid == 0)
        memory->own_tid = sys(prctl, PR_GET_SECCOMP) == 0 ? (int)sys(gettid) : -1;
    if (memory->own_tid < 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        pages[i] = (struct iovec){(void *)(first + i * PAGE_BYTES), 1};
    const long copied =
        sys(process_vm_writev, memory->own_tid, pages, count, &((struct iovec){bytes, count}), 1);
    if (copied < 0)
        memory->own_tid = -1;
    return copied < 0 ? 0 : (size_t)copied;
}

/* A walk goes up its stack, so a run of pages is checked ahead by as much as it has come. */
static bool extend_run(struct memory *memory, uintptr_t page)
{
    struct address_range *const run = &memory->run;
    const size_t behind = (run->high - run->low) / PAGE_BYTES;
    const size_t ahead = behind < MOST_PAGES_AHEAD ? behind : MOST_PAGES_AHEAD;

    if (behind >= LEAST_RUN_PAGES && page - run->high < LEAST_RUN_PAGES * PAGE_BYTES)
        run->high += count_readable(memory, run->high, ahead) * PAGE_BYTES;
    while (page - run->high < LEAST_RUN_PAGES * PAGE_BYTES && page_is_readable(run->high))
        run->high += PAGE_BYTES;
    return range_holds(*run, page);
}

static _Atomic uintptr_t *proof_of(uintptr_t page)
{
    return &proven[page / PAGE_BYTES % PROVEN_PAGES];
}

static bool was_ever_readable(uintptr_t page)
{
    if (atomic_load_explicit(proof_of(page), memory_order_relaxed) == page)
        return page != 0;
    if (!page_is_readable(page))
        return false;
    has_proven = true;
    atomic_store_explicit(proof_of(page), page, memory_order_relaxed);
    return true;
}

void memory_doubt(uintptr_t address)
{
    atomic_store_explicit(proof_of(address), 0, memory_order_relaxed);
}

bool memory_doubt_all(void)
{
    if (!atomic_exchange(&has_proven, false))
        return false;
    for (uintptr_t i = 0; i < PROVEN_PAGES; i++)
        memory_doubt(i * PAGE_BYTES);
    return true;
}

static bool check_page(struct memory *memory, uintptr_t address)
{
    const uintptr_t page = small_page_of(address);
    uintptr_t *const remembered = &memory->pages[page / PAGE_BYTES % MEMORY_REMEMBERED_PAGES];

    if (memory->trusts_earlier_walks)
        return was_ever_readable(page);
    if (!memory->has_pages)
        memset(memory->pages, 0, sizeof memory->pages);
    memory->has_pages = true;
    if (range_holds(memory->run, page) || (page != 0 && *remembered == page) ||
        extend_run(memory, page))
        return true;
    if (!page_is_readable(page))
        return false;
    *remembered = page;
    if (memory->run.high && page - memory->run.high < MAX_STEP_BYTES) /* a large frame */
        memory->run = (struct address_range){page, page + PAGE_BYTES};
    return true;
}

READS_ANYTHING bool memory_read_unknown(struct memory *memory, uintptr_t address, uint64_t *word)
{
    typedef uint64_t unaligned_word __attribute__((aligned(1)));

    if (memory->file >= 0)
        return sys(pread64, memory->file, word, sizeof *word, address) == sizeof *word;
    if (!check_page(memory, address) || !check_page(memory, address + WORD_BYTES - 1))
        return false;
    *word = *(const volatile unaligned_word *)address;
    return true;
}
