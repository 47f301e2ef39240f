/* The kernel refuses some namespaces to a process with threads, so the wall clock's steps out. */
#include <errno.h>
#include <sched.h>

#include "runtime/next.h"
#include "runtime/observer.h"

static int with_observer_back(int result)
{
    const int saved_errno = errno;

    observer_start();
    errno = saved_errno;
    return result;
}

EXPORTED int unshare(int flags)
{
    observer_stop();
    return with_observer_back(NEXT(unshare)(flags));
}

EXPORTED int setns(int file, int type)
{
    observer_stop();
    return with_observer_back(NEXT(setns)(file, type));
}
