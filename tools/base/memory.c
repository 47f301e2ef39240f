#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/message.h"

enum { BLOCK_BYTES = 64 << 10, FIRST_CAPACITY = 8 };
enum { HUGE_PAGE_BYTES = 2 << 20 };

struct arena_block {
    struct arena_block *older;
    char bytes[];
};

static void *or_exit(void *memory)
{
    if (!memory) {
        complain("out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* With small pages, a large profile spends a third of its time on page faults and TLB misses. */
static void *in_huge_pages(void *memory, size_t size)
{
    const uintptr_t offset = (uintptr_t)memory % (uintptr_t)getpagesize();

    if (size >= HUGE_PAGE_BYTES)
        madvise((void *)((uintptr_t)memory - offset), offset + size, MADV_HUGEPAGE);
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return in_huge_pages(or_exit(calloc(count ? count : 1, size)), count * size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return or_exit(reallocarray(memory, count ? count : 1, size));
}

char *copy_of(const void *data, size_t size)
{
    return memcpy(allocate(size + 1, 1), data, size);
}

char *arena_take(struct arena *arena, size_t size)
{
    if (size > arena->left) {
        const size_t room = size < BLOCK_BYTES ? BLOCK_BYTES : size;
        struct arena_block *block = allocate(1, sizeof *block + room);
        block->older = arena->newest;
        *arena = (struct arena){block, room};
    }
    arena->left -= size;
    return arena->newest->bytes + arena->left;
}

char *arena_copy(struct arena *arena, const void *data, size_t size)
{
    return memcpy(arena_take(arena, size + 1), data, size);
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    arena->left = 0;
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    *capacity = 2 * *capacity > wanted ? 2 * *capacity : wanted + FIRST_CAPACITY;
    return in_huge_pages(reallocate(items, *capacity, item_size), *capacity * item_size);
}
