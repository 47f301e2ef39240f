/* The ways to end a process that skip the atexit hooks. */
#include <stdlib.h>
#include <unistd.h>

#include "lifecycle/linking/next.h"
#include "lifecycle/load.h"
#include "signal/program/ending.h"

EXPORTED void _exit(int status)
{
    ending_announce_exit(status);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

#define DEFINE_QUICK_EXIT(wrapper, at, version)                                                    \
    WRAPS_VERSION(wrapper, quick_exit, at, version);                                               \
    EXPORTED void wrapper(int status)                                                              \
    {                                                                                              \
        library_note_quick_exit(status);                                                           \
        NEXT_OF(wrapper)(status);                                                                  \
    }

/* The old one runs the destructors of thread-local objects. */
DEFINE_QUICK_EXIT(versioned_quick_exit, "@@", "GLIBC_2.24")
DEFINE_QUICK_EXIT(versioned_old_quick_exit, "@", OLD_QUICK_EXIT)
