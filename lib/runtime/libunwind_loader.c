#include "runtime/libunwind_loader.h"

#include <dlfcn.h>

#include "runtime/imports.h"
#include "signal/derive.h"
#include "signal/libunwind_calls.h"
#include "signal/notes.h"
#include "signal/x86_64.h"

static void *library;

static void *find(const char *name)
{
    return dlsym(library, name);
}

void libunwind_load(void)
{
    struct link_map *map = NULL;

    library = dlopen(LIBUNWIND_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0 ||
        !imports_replace(map, libunwind_stand_in) || !derive_init(find)) {
        dlerror(); /* not the program's error to find */
        note_raise(NOTE_NO_LIBUNWIND);
    }
}
