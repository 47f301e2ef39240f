#include "attach/stacks/live_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/proc.h"

enum { BLOCKS = 8191 };

static int file = -1;
static uint64_t look; /* its number */

static struct {
    uint64_t look, address;
    bool is_readable;
} tags[BLOCKS];

static _Alignas(16) uint8_t blocks[BLOCKS][LIVE_BLOCK_BYTES];

int live_memory_open(uint32_t tid)
{
    look++;
    return file = open(phrase_of("/proc/%u/mem", tid).text, O_RDONLY | O_CLOEXEC);
}

void live_memory_close(void)
{
    if (file >= 0)
        close(file);
    file = -1;
}

int live_memory_try(uint32_t pid)
{
    const uint32_t tid = proc_live_thread(pid);
    const int error = !tid ? ESRCH : live_memory_open(tid) < 0 ? errno : 0;

    live_memory_close();
    return error == ENOENT ? ESRCH : error;
}

const uint8_t *live_memory_block(uintptr_t address)
{
    const size_t slot = address / LIVE_BLOCK_BYTES % BLOCKS;

    if (tags[slot].look != look || tags[slot].address != address) {
        tags[slot].look = look;
        tags[slot].address = address;
        tags[slot].is_readable =
            pread(file, blocks[slot], LIVE_BLOCK_BYTES, (off_t)address) == LIVE_BLOCK_BYTES;
    }
    return tags[slot].is_readable ? blocks[slot] : NULL;
}

bool live_memory_read(uintptr_t address, void *copy, size_t size)
{
    while (size > 0) {
        const size_t offset = address % LIVE_BLOCK_BYTES;
        const size_t part = MIN(size, LIVE_BLOCK_BYTES - offset);
        const uint8_t *block = live_memory_block(address - offset);
        if (!block)
            return false;
        copy = mempcpy(copy, block + offset, part);
        address += part;
        size -= part;
    }
    return true;
}

bool live_memory_still_reads(uintptr_t address)
{
    return pread(file, &(char){0}, 1, (off_t)address) == 1;
}
