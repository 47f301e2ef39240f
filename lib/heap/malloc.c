/* libc's allocation calls, in front of whichever allocator comes next. */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>

#include "heap/library.h"
#include "heap/operators.h"
#include "heap/pymalloc.h"
#include "heap/sampler.h"

static void *first_malloc(size_t size);
static void first_free(void *block);

/* The first two are never NULL, which spares their wrappers a test. */
static struct {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*reallocarray)(void *, size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    bool is_glibc; /* whose realloc and calloc call no wrapper, so ours can end in a jump */
} next = {first_malloc, .free = first_free};

#define FIND(name) next.name = (__typeof__(next.name))dlsym(RTLD_NEXT, #name)

/* The first call comes before there is a second thread, since starting one allocates. An old
 * glibc's dlsym calls calloc, and does without the memory. */
static __attribute__((constructor)) void find_next(void)
{
    static bool has_begun;

    if (has_begun)
        return;
    has_begun = true;
    const int saved_errno = errno;
    FIND(free);
    FIND(malloc);
    FIND(realloc);
    FIND(calloc);
    FIND(reallocarray);
    FIND(memalign);
    FIND(aligned_alloc);
    FIND(valloc);
    FIND(pvalloc);
    FIND(posix_memalign);
    next.is_glibc = library_has_both((void *)next.calloc, (void *)gnu_get_libc_version) &&
                    library_has_both((void *)next.realloc, (void *)gnu_get_libc_version);
    operators_find_next((void *)next.malloc);
    errno = saved_errno;
}

#define IS_FOUND(name) (next.name || (find_next(), next.name))

static void *first_malloc(size_t size)
{
    find_next();
    return next.malloc == first_malloc ? NULL : next.malloc(size);
}

static void first_free(void *block)
{
    find_next();
    if (next.free != first_free)
        next.free(block);
}

static NOT_INLINED void *malloc_and_pick(size_t size)
{
    return heap_pick(next.malloc(size), size);
}

EXPORTED void *malloc(size_t size)
{
    return heap_passes_over(size) ? next.malloc(size) : malloc_and_pick(size);
}

static NOT_INLINED void forget_and_free(void *block)
{
    heap_forget(block);
    next.free(block);
}

EXPORTED void free(void *block)
{
    if (heap_may_hold(block))
        forget_and_free(block);
    else
        next.free(block);
}

static NOT_INLINED void *calloc_and_count(size_t count, size_t size)
{
    return IS_FOUND(calloc) ? HEAP_COUNT(next.calloc(count, size), count * size) : NULL;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return next.is_glibc && heap_passes_over(count * size) ? next.calloc(count, size)
                                                           : calloc_and_count(count, size);
}

static NOT_INLINED void *realloc_and_count(void *block, size_t size)
{
    return IS_FOUND(realloc) ? HEAP_COUNT_RESIZE(block, next.realloc(block, size), size) : NULL;
}

EXPORTED void *realloc(void *block, size_t size)
{
    return next.is_glibc && !(block && heap_may_hold(block)) && heap_passes_over(size)
               ? next.realloc(block, size)
               : realloc_and_count(block, size);
}

/* glibc's calls the first realloc, which may be the program's own. */
EXPORTED void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;

    if (!IS_FOUND(reallocarray))
        return NULL;
    return next.is_glibc || __builtin_mul_overflow(count, size, &bytes)
               ? next.reallocarray(block, count, size)
               : HEAP_COUNT_RESIZE(block, next.reallocarray(block, count, size), bytes);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return IS_FOUND(memalign) ? HEAP_COUNT(next.memalign(alignment, size), size) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return IS_FOUND(aligned_alloc) ? HEAP_COUNT(next.aligned_alloc(alignment, size), size) : NULL;
}

EXPORTED void *valloc(size_t size)
{
    return IS_FOUND(valloc) ? HEAP_COUNT(next.valloc(size), size) : NULL;
}

EXPORTED void *pvalloc(size_t size)
{
    return IS_FOUND(pvalloc) ? HEAP_COUNT(next.pvalloc(size), size) : NULL;
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    const uint64_t before = heap_countdown;
    const int error =
        IS_FOUND(posix_memalign) ? next.posix_memalign(block, alignment, size) : ENOMEM;

    if (!error)
        heap_count_once(before, *block, size);
    return error;
}

/* A program that only takes malloc's address may have a stub that stands for it. */
static bool comes_first(void)
{
    void *const first = dlsym(RTLD_DEFAULT, "malloc");
    const ElfW(Sym) *symbol = NULL;
    Dl_info found;

    return library_has_both(first, &next) ||
           (dladdr1(first, &found, (void **)&symbol, RTLD_DL_SYMENT) &&
            (!symbol || symbol->st_shndx == SHN_UNDEF));
}

static bool begin(void)
{
    pymalloc_wrap();
    return comes_first();
}

const struct heap_hooks sampler_heap_hooks = {&heap_filter, begin, heap_draw_afresh};
