#include "runtime/libunwind_loader.h"

#include <dlfcn.h>

#include "runtime/imports.h"
#include "runtime/libunwind_calls.h"
#include "signal/derive.h"
#include "signal/notes.h"
#include "signal/x86_64.h"

static void *library;

static void *find(const char *name)
{
    return dlsym(library, name);
}

void libunwind_load(void)
{
    /* Lazily, since we bind the few imports that our use of it reaches. */
    library = dlopen(LIBUNWIND_SONAME, RTLD_LAZY | RTLD_LOCAL);
    if (!library || !imports_replace(find(LIBUNWIND_PREFIX "step"), libunwind_stand_in) ||
        !derive_init(find)) {
        dlerror(); /* not the program's error to find */
        note_raise(NOTE_NO_LIBUNWIND);
    }
}
