#include "lifecycle/libunwind_loader.h"

#include <gnu/libc-version.h>
#include <limits.h>

#include "arch/arch.h"
#include "lifecycle/private_library.h"
#include "signal/base/libc.h"
#include "signal/base/text.h"
#include "signal/state/notes.h"
#include "signal/unwind/derive.h"
#include "signal/unwind/libunwind_calls.h"

#ifndef LIBUNWIND_PATH
#define LIBUNWIND_PATH ""
#endif

static struct private_library library;

static void *find(const char *name)
{
    return private_library_find(&library, name);
}

static bool load_from(const char *path)
{
    return private_library_load(&library, path, libunwind_import) && derive_init(find);
}

/* From the folder of the loaded file that holds this address. */
static bool load_beside(void *address)
{
    char buffer[PATH_MAX];
    struct sink path = TEXT_IN(buffer);
    struct loaded_object found;

    if (!libc_find_object((uintptr_t)address, NONE_UNLOADING, &found) ||
        !strchr(found.map->l_name, '/'))
        return false;
    const char *neighbour = found.map->l_name;
    sink_bytes(&path, (struct bytes){neighbour, (size_t)(basename(neighbour) - neighbour)});
    text_add(&path, LIBUNWIND_SONAME);
    return load_from(text_finish(&path));
}

void libunwind_load(void)
{
    if (!load_from(LIBUNWIND_PATH) && !load_beside(gnu_get_libc_version) && !load_beside(&library))
        note_raise(NOTE_NO_LIBUNWIND);
}
