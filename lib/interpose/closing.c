/* The calls that can take our descriptor away.
 *
 * One must not come between another thread's check of that descriptor and its write, or a chunk
 * would land in a file of the program's.
 *
 * A daemon closes every descriptor and gives up its privileges, in either order, and then the file
 * cannot be opened again. This is the half that spares our descriptor; credentials.c has the other.
 */
#include <fcntl.h>
#include <unistd.h>

#include "lifecycle/linking/next.h"
#include "signal/base/sandbox.h"
#include "signal/record/file/output.h"
#include "signal/state/session.h"

enum { NOT_AMONG = -1, CLOSED = -2 };
enum { FACCESSAT2 = 439 }; /* which older headers lack */

static bool can_be_opened_again(void)
{
    const int saved_errno = errno;
    const bool can = !held_file()->is_socket &&
                     sandbox_verdict(SYSTEM_CALL(openat, AT_FDCWD, 0, O_RDWR)) == CALL_ALLOWED &&
                     sandbox_verdict(SYSTEM_CALL(faccessat, AT_FDCWD)) != CALL_HARMS &&
                     sandbox_verdict(&(struct system_call){FACCESSAT2, {AT_FDCWD}}) != CALL_HARMS &&
                     faccessat(AT_FDCWD, output_path(), R_OK | W_OK, AT_EACCESS) == 0;

    errno = saved_errno;
    return can;
}

/* Gives our descriptor, if it is among these and could not be had again. If it could, `may_close`
 * has it closed here, since the program's call may block. */
static int spare_or_close(unsigned first, unsigned last, bool may_close)
{
    if (!held_file_may_be_among(first, last))
        return NOT_AMONG;
    if (!can_be_opened_again())
        return held_file_number();
    return may_close && session_is_ours() && held_file_close() ? CLOSED : NOT_AMONG;
}

static int replace(int (*call)(int, int, int), int from, int to, int flags)
{
    return held_file_may_be_among((unsigned)to, (unsigned)to) && session_is_ours()
               ? held_file_let_replace(call, from, to, flags)
               : call(from, to, flags);
}

static int call_dup2(int from, int to, int unused)
{
    (void)unused;
    return NEXT(dup2)(from, to);
}

EXPORTED int dup2(int from, int to)
{
    return replace(call_dup2, from, to, 0);
}

EXPORTED int dup3(int from, int to, int flags)
{
    return replace(NEXT(dup3), from, to, flags);
}

EXPORTED int close(int number)
{
    const unsigned only = (unsigned)number;

    return spare_or_close(only, only, true) == NOT_AMONG ? NEXT(close)(number) : 0;
}

WRAPS_LATE(versioned_close_range, close_range, "GLIBC_2.34");
EXPORTED int versioned_close_range(unsigned first, unsigned last, int flags)
{
    const int spared = spare_or_close(first, last, flags == 0);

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
    const int spared = spare_or_close(first < 0 ? 0 : (unsigned)first, ~0u, true);

    for (; first < spared; first++)
        sys(close, first);
    NEXT_OF(versioned_closefrom)(spared < 0 ? first : spared + 1);
}
