#include "runtime/libunwind_loader.h"

#include <dlfcn.h>

#include "signal/derive.h"
#include "signal/memory.h"
#include "signal/notes.h"

static void *library;
static struct address_range mapped;

static void *find(const char *name)
{
    return dlsym(library, name);
}

void libunwind_load(void)
{
    struct dl_find_object found;

    library = dlopen(LIBUNWIND_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library || !derive_init(find)) {
        dlerror(); /* not the program's error to find */
        note_raise(NOTE_NO_LIBUNWIND);
    } else if (_dl_find_object(find(LIBUNWIND_PREFIX "step"), &found) == 0) {
        mapped =
            (struct address_range){(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end};
    }
}

bool libunwind_holds(const void *address)
{
    return range_holds(mapped, (uintptr_t)address);
}
