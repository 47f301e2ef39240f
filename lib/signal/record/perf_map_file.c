#include "signal/record/perf_map_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "signal/base/sys.h"
#include "signal/base/text.h"

static _Atomic uint64_t created_for; /* a pid */

const char *perf_map_file_path(uint64_t pid, char path[PERF_MAP_PATH_BYTES])
{
    struct sink name = sink_over(path, PERF_MAP_PATH_BYTES);

    text_add(&name, "/tmp/perf-");
    text_add_number(&name, pid, 10, 0);
    text_add(&name, ".map");
    return text_finish(&name);
}

bool perf_map_file_exists(uint64_t pid)
{
    char path[PERF_MAP_PATH_BYTES];
    struct stat status;

    return sys(newfstatat, AT_FDCWD, perf_map_file_path(pid, path), &status, 0) == 0;
}

bool perf_map_file_create(void)
{
    const uint64_t pid = (uint64_t)sys(getpid);
    char path[PERF_MAP_PATH_BYTES];

    sys(unlinkat, AT_FDCWD, perf_map_file_path(pid, path), 0); /* the pid's earlier owner's */
    const long file = sys(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    sys(close, file);
    created_for = pid;
    return true;
}

void perf_map_file_remove(void)
{
    char path[PERF_MAP_PATH_BYTES];

    if (created_for && created_for == (uint64_t)sys(getpid))
        sys(unlinkat, AT_FDCWD, perf_map_file_path(created_for, path), 0);
}
