#include "runtime/libunwind_loader.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>

#include "signal/derive.h"
#include "signal/memory.h"
#include "signal/notes.h"

static void *library;
static struct address_range mapped;

static void *find(const char *name)
{
    return dlsym(library, name);
}

/* libunwind opens a pipe as it starts, on the lowest free numbers, to test memory with. We never
 * ask it to, and it does without if the pipe is refused. */
static bool start_without_its_pipe(void)
{
    struct rlimit limit;
    const bool lowered = __libc_single_threaded && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                         setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}) == 0;
    const bool started = derive_init(find);

    if (lowered)
        setrlimit(RLIMIT_NOFILE, &limit);
    return started;
}

void libunwind_load(void)
{
    struct dl_find_object found;

    library = dlopen(LIBUNWIND_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library || !start_without_its_pipe()) {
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
