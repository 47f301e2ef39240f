/* A daemon closes every descriptor and gives up its privileges, in either order, and then the file
 * cannot be opened again. This is the half that spares our descriptor; credentials.c has the other.
 */
#include <fcntl.h>
#include <unistd.h>

#include "lifecycle/next.h"
#include "signal/base/sys.h"
#include "signal/record/output.h"

/* Our descriptor, if it is among these and could not be had again; else -1. */
static int irreplaceable_among(unsigned first, unsigned last)
{
    if (!output_may_be_among(first, last))
        return -1;
    const int saved_errno = errno;
    const bool replaceable = faccessat(AT_FDCWD, output_path(), R_OK | W_OK, AT_EACCESS) == 0;
    errno = saved_errno;
    return replaceable ? -1 : output_descriptor();
}

EXPORTED int close(int number)
{
    return irreplaceable_among((unsigned)number, (unsigned)number) >= 0 ? 0 : NEXT(close)(number);
}

WRAPS_LATE(versioned_close_range, close_range, "GLIBC_2.34");
EXPORTED int versioned_close_range(unsigned first, unsigned last, int flags)
{
    const int spared = irreplaceable_among(first, last);

    if (spared < 0)
        return NEXT_OF(versioned_close_range)(first, last, flags);
    if (first < (unsigned)spared &&
        NEXT_OF(versioned_close_range)(first, (unsigned)spared - 1, flags) != 0)
        return -1;
    return last > (unsigned)spared
               ? NEXT_OF(versioned_close_range)((unsigned)spared + 1, last, flags)
               : 0;
}

WRAPS_LATE(versioned_closefrom, closefrom, "GLIBC_2.34");
EXPORTED void versioned_closefrom(int first)
{
    const int spared = irreplaceable_among(first < 0 ? 0 : (unsigned)first, ~0u);

    for (; first < spared; first++)
        sys(close, first);
    NEXT_OF(versioned_closefrom)(spared < 0 ? first : spared + 1);
}
