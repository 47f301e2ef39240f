/* A walk that only guesses at a library must not read it while it is being unmapped. */
#include <dlfcn.h>

#include "lifecycle/linking/next.h"
#include "signal/unwind/modules/modules.h"

EXPORTED int dlclose(void *library)
{
    modules_begin_unloading();
    const int result = NEXT(dlclose)(library);
    modules_end_unloading();
    return result;
}
