/* As it sets itself up, libunwind looks for ways to test memory, which we never ask it to do. Its
 * pipe would take the program's lowest descriptor numbers, and some sandboxes kill on mincore. It
 * does without both. */
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/next.h"
#include "signal/derive.h"
#include "signal/sys.h"

static int refuse(void)
{
    errno = ENOSYS;
    return -1;
}

EXPORTED int pipe2(int ends[2], int flags)
{
    return derive_in_progress() ? refuse() : NEXT(pipe2)(ends, flags);
}

EXPORTED int mincore(void *start, size_t size, unsigned char *pages)
{
    return derive_in_progress() ? refuse() : NEXT(mincore)(start, size, pages);
}
