#include "heap/pymalloc.h"

#include "heap/sampler.h"

/* PyMemAllocatorEx and PyMemAllocatorDomain, the same since Python 3.5. */
struct allocator {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t size);
    void *(*realloc)(void *context, void *block, size_t size);
    void (*free)(void *context, void *block);
};

enum domain { DOMAIN_RAW, DOMAIN_MEMORY, DOMAIN_OBJECTS };

EXPORTED __attribute__((weak)) void PyMem_GetAllocator(enum domain, struct allocator *);
EXPORTED __attribute__((weak)) void PyMem_SetAllocator(enum domain, struct allocator *);

static struct allocator next;

/* Beyond 512 bytes, with what a debug build adds, pymalloc calls malloc. */
enum { SURELY_SMALL_BYTES = 448 };

static NOT_INLINED void *malloc_and_count(void *context, size_t size)
{
    return HEAP_COUNT(next.malloc(context, size), size);
}

static void *on_malloc(void *context, size_t size)
{
    return size <= SURELY_SMALL_BYTES && heap_passes_over(size) ? next.malloc(context, size)
                                                                : malloc_and_count(context, size);
}

static void *on_calloc(void *context, size_t count, size_t size)
{
    return HEAP_COUNT(next.calloc(context, count, size), count * size);
}

static void *on_realloc(void *context, void *block, size_t size)
{
    return HEAP_COUNT_RESIZE(block, next.realloc(context, block, size), size);
}

static NOT_INLINED void forget_and_free(void *context, void *block)
{
    heap_forget(block);
    next.free(context, block);
}

static void on_free(void *context, void *block)
{
    if (heap_may_hold(block))
        forget_and_free(context, block);
    else
        next.free(context, block);
}

/* The context stays as it was, so a running interpreter may see any mix of old and new functions.
 */
void pymalloc_wrap(void)
{
    struct allocator raw, found;

    if (!PyMem_GetAllocator || !PyMem_SetAllocator || next.malloc)
        return;
    PyMem_GetAllocator(DOMAIN_RAW, &raw);
    PyMem_GetAllocator(DOMAIN_OBJECTS, &next);
    for (enum domain domain = DOMAIN_MEMORY; domain <= DOMAIN_OBJECTS; domain++) {
        PyMem_GetAllocator(domain, &found);
        if (found.malloc == next.malloc && found.malloc != raw.malloc)
            PyMem_SetAllocator(domain, &(struct allocator){found.context, on_malloc, on_calloc,
                                                           on_realloc, on_free});
    }
}
