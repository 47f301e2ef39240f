#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static long call(long number, long first, long second, long third, long fourth)
{
    const long result = syscall(number, first, second, third, fourth);

    return result == -1 ? -errno : result;
}

static int with_errno(long result)
{
    if (result < 0)
        errno = (int)-result;
    return result < 0 ? -1 : (int)result;
}

int file_open(const char *path, int flags, unsigned mode)
{
    return with_errno(path_open(&(struct path_walk){.call = call}, path, flags | O_CLOEXEC, mode));
}

int file_find(struct path_walk *found, const char *path, enum path_ending ending)
{
    found->call = call;
    return with_errno(path_find(found, path, ending));
}

int file_make_folder(const char *path, unsigned mode)
{
    char inside[PATH_MAX];
    struct path_walk found;
    int error = 0;

    if (snprintf(inside, sizeof inside, "%s/.", path) >= (int)sizeof inside || !*path)
        return with_errno(*path ? -ENAMETOOLONG : -ENOENT);
    for (char *slash = inside; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (file_find(&found, inside, PATH_KEEP_LAST_LINK) != 0)
            continue;
        if (mkdirat(found.folder, found.name, mode) != 0 && errno != EEXIST)
            error = errno;
        close(found.folder);
    }
    if (file_find(&found, inside, PATH_KEEP_LAST_LINK) == 0)
        return found.folder;
    return with_errno(error ? -error : -errno);
}

const char *file_error(int error)
{
    return error == PATH_PLANTED ? PATH_PLANTED_TEXT : strerror(error);
}
