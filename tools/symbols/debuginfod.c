#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/message.h"

#define CLIENT_LIBRARY "libdebuginfod.so.1"

static void *load_client_library(void)
{
    const char *servers = getenv("DEBUGINFOD_URLS");

    if (!servers || !*servers) {
        complain("--debuginfod does nothing until DEBUGINFOD_URLS names a server");
        return NULL;
    }
    void *library = dlopen(CLIENT_LIBRARY, RTLD_NOW);
    if (!library)
        complain("--debuginfod needs " CLIENT_LIBRARY " (Debian's libdebuginfod1): %s", dlerror());
    return library;
}

struct elf_file debuginfod_fetch(const char *kind, const char *build_id)
{
    static bool has_tried;
    static void *library;

    if (!has_tried)
        library = load_client_library();
    has_tried = true;
    if (!library)
        return (struct elf_file){0};

    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    int (*find)(void *, const char *, int, char **) =
        dlsym(library, phrase_of("debuginfod_find_%s", kind).text);
    void *client = begin && end && find ? begin() : NULL;
    if (!client)
        return (struct elf_file){0};

    const int descriptor = find(client, build_id, 0 /* it is in hexadecimal */, NULL);
    end(client);
    return elf_file_adopt(descriptor);
}
