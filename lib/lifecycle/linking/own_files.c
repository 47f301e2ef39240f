#include "lifecycle/linking/own_files.h"

#include <stdlib.h>

#include "signal/base/sandbox.h"
#include "signal/base/text.h"

bool own_files_resolve(const char *path, char resolved[static PATH_MAX])
{
    return sandbox_allows_reading_links() && realpath(path, resolved);
}

bool own_files_beside(const char *neighbour, const char *name, char path[static PATH_MAX])
{
    struct sink text = sink_over(path, PATH_MAX);

    sink_bytes(&text, (struct bytes){neighbour, (size_t)(basename(neighbour) - neighbour)});
    text_add(&text, name);
    text_finish(&text);
    return strchr(neighbour, '/') && !text.failed;
}

bool own_files_beside_library(const char *library, const char *name, char path[static PATH_MAX])
{
    char resolved[PATH_MAX];

    return own_files_beside(own_files_resolve(library, resolved) ? resolved : library, name, path);
}
