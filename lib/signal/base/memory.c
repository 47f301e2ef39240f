#include "signal/base/memory.h"

#include "signal/base/sys.h"

/* The kernel copies the signal set in before it looks at `how`, so this changes nothing and fails
 * in one of two ways. No sandbox that lets a program handle signals forbids the call. */
bool memory_is_readable(uintptr_t address)
{
    return address >= PAGE_BYTES && sys(rt_sigprocmask, -1, address, NULL, WORD_BYTES) == -EINVAL;
}

READS_ANYTHING bool memory_read_unknown(struct memory *memory, uintptr_t address, uint64_t *word)
{
    typedef uint64_t unaligned_word __attribute__((aligned(1)));
    const uintptr_t page = address / PAGE_BYTES;

    if (memory->file >= 0)
        return sys(pread64, memory->file, word, sizeof *word, address) == sizeof *word;
    if (page == 0 || page != memory->probed_page ||
        address % PAGE_BYTES > PAGE_BYTES - WORD_BYTES) {
        if (!memory_is_readable(address))
            return false;
        memory->probed_page = page;
    }
    *word = *(const volatile unaligned_word *)address;
    return true;
}
