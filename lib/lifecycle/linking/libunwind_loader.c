#include "lifecycle/linking/libunwind_loader.h"

#include <limits.h>
#include <stdlib.h>

#include "arch/arch.h"
#include "lifecycle/linking/private_library.h"
#include "signal/base/sandbox.h"
#include "signal/base/text.h"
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

static bool load_beside(const char *neighbour, const char *name)
{
    char buffer[PATH_MAX];
    struct sink path = TEXT_IN(buffer);

    if (!strchr(neighbour, '/'))
        return false;
    sink_bytes(&path, (struct bytes){neighbour, (size_t)(basename(neighbour) - neighbour)});
    text_add(&path, name);
    return load_from(text_finish(&path));
}

/* A package's copy is beside the library itself, and not beside a link to it. */
static bool load_as_built(const char *sampler)
{
    char own[PATH_MAX];

    if (LIBUNWIND_PATH[0] == '/')
        return load_from(LIBUNWIND_PATH);
    if (!sandbox_allows_reading_links())
        return load_beside(sampler, LIBUNWIND_PATH);
    return realpath(sampler, own) && load_beside(own, LIBUNWIND_PATH);
}

bool libunwind_load(const char *sampler, const char *libc)
{
    return load_as_built(sampler) || load_beside(libc, LIBUNWIND_SONAME) ||
           load_beside(sampler, LIBUNWIND_SONAME);
}
