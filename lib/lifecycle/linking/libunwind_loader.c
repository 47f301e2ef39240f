#include "lifecycle/linking/libunwind_loader.h"

#include "arch/arch.h"
#include "lifecycle/linking/own_files.h"
#include "lifecycle/linking/private_library.h"
#include "signal/unwind/rules/derive.h"
#include "signal/unwind/rules/libunwind_calls.h"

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

bool libunwind_load(const char *sampler, const char *libc)
{
    char path[PATH_MAX] = LIBUNWIND_PATH;

    return ((path[0] == '/' || own_files_beside_library(sampler, LIBUNWIND_PATH, path)) &&
            load_from(path)) ||
           (own_files_beside(libc, LIBUNWIND_SONAME, path) && load_from(path)) ||
           (own_files_beside(sampler, LIBUNWIND_SONAME, path) && load_from(path));
}
