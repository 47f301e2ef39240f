#include "path/path.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

enum { MAX_LINKS = 40 }; /* as in the kernel */

#define CALL(...) CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0)
#define CALL_PADDED(walk, name, a, b, c, d, ...)                                                   \
    (walk)->call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d))

/* In a user namespace, root's files have another number, which is that of the owner of "/". */
static bool is_trusted(const struct path_walk *walk, uid_t owner)
{
    struct stat root = {0};

    return owner == 0 || owner == (uid_t)CALL(walk, geteuid) ||
           (CALL(walk, newfstatat, AT_FDCWD, "/", &root) == 0 && owner == root.st_uid);
}

/* Takes what openat gave. */
static long enter(struct path_walk *walk, long folder)
{
    if (folder < 0)
        return folder;
    if (walk->folder >= 0)
        CALL(walk, close, walk->folder);
    walk->folder = (int)folder;
    return 0;
}

static long enter_by_name(struct path_walk *walk, const char *name, int flags)
{
    return enter(walk,
                 CALL(walk, openat, walk->folder, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags));
}

/* `qemu-user -L DIR` opens DIR for "/", though not for a whole path that DIR lacks. */
static long enter_root(struct path_walk *walk)
{
    return enter_by_name(walk, "/proc/thread-self/root", 0) == 0 ? 0 : enter_by_name(walk, "/", 0);
}

/* Puts the link's target in the place of its name, which ends at `end`. */
static long substitute(struct path_walk *walk, long link, char *end)
{
    const long room = end - walk->text, size = CALL(walk, readlinkat, link, "", walk->text, room);

    if (size < 0 || size == room)
        return size < 0 ? size : -ENAMETOOLONG;
    walk->name = memmove(end - size, walk->text, (size_t)size);
    return 0;
}

enum { NO_LINK, LINK_SUBSTITUTED, LINK_IN_PROC };

static long look_at_name(struct path_walk *walk, char *end)
{
    const long file = CALL(walk, openat, walk->folder, walk->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status = {0};
    struct statfs system = {0};
    long result;

    if (file < 0)
        return file == -ENOENT ? NO_LINK : file;
    if (CALL(walk, fstat, file, &status) < 0 || !S_ISLNK(status.st_mode))
        result = NO_LINK;
    else if (!is_trusted(walk, status.st_uid))
        result = -PATH_PLANTED;
    else if (CALL(walk, fstatfs, file, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
        result = LINK_IN_PROC;
    else if ((result = substitute(walk, file, end)) == 0)
        result = LINK_SUBSTITUTED;
    CALL(walk, close, file);
    return result;
}

static char *end_of_name(char *name)
{
    while (*name && *name != '/')
        name++;
    return name;
}

static long walk_names(struct path_walk *walk, enum path_ending ending)
{
    for (int links = 0; links <= MAX_LINKS;) {
        long found = *walk->name == '/' ? enter_root(walk) : 0;
        while (*walk->name == '/')
            walk->name++;
        char *end = end_of_name(walk->name);
        const char separator = *end;
        if (found < 0 || end == walk->name)
            return found < 0 ? found : -EISDIR;

        *end = '\0';
        found = separator || ending == PATH_FOLLOW_LAST_LINK ? look_at_name(walk, end) : NO_LINK;
        if (found == LINK_SUBSTITUTED) {
            *end = separator;
            links++;
            continue;
        }
        walk->is_in_proc = found == LINK_IN_PROC;
        if (found < 0 || !separator)
            return found < 0 ? found : 0;
        if ((found = enter_by_name(walk, walk->name, walk->is_in_proc ? 0 : O_NOFOLLOW)) < 0)
            return found;
        for (walk->name = end + 1; *walk->name == '/';)
            walk->name++;
    }
    return -ELOOP;
}

long path_find(struct path_walk *walk, const char *path, enum path_ending ending)
{
    const size_t size = strlen(path) + 1;

    if (size == 1 || size > PATH_MAX)
        return size == 1 ? -ENOENT : -ENAMETOOLONG;
    walk->name = memcpy(walk->text + sizeof walk->text - size, path, size);
    walk->folder = AT_FDCWD;
    const long result = walk_names(walk, ending);
    if (result < 0 && walk->folder >= 0)
        CALL(walk, close, walk->folder);
    return result;
}

/* A hard link has no owner of its own, so it is judged by who could have made it. */
static bool may_be_planted(const struct path_walk *walk, const struct stat *file)
{
    struct stat folder = {0};

    CALL(walk, newfstatat, walk->folder, "", &folder, AT_EMPTY_PATH);
    const bool is_shared = !is_trusted(walk, folder.st_uid) || folder.st_mode & S_IWOTH ||
                           (folder.st_mode & S_IWGRP && folder.st_gid != CALL(walk, getegid));
    const bool is_squatter = folder.st_mode & S_ISVTX && file->st_uid != folder.st_uid &&
                             !is_trusted(walk, file->st_uid);
    return is_shared && (file->st_nlink > 1 || is_squatter);
}

static long open_found(const struct path_walk *walk, int flags, unsigned mode)
{
    if (walk->is_in_proc)
        return CALL(walk, openat, walk->folder, walk->name, flags, mode);

    const long file =
        CALL(walk, openat, walk->folder, walk->name, (flags & ~O_TRUNC) | O_NOFOLLOW, mode);
    struct stat status = {0};
    if (file < 0)
        return file == -ELOOP ? -PATH_PLANTED : file; /* a link has come since we looked */
    long error = CALL(walk, fstat, file, &status);
    if (!error && may_be_planted(walk, &status))
        error = -PATH_PLANTED;
    if (!error && flags & O_TRUNC && S_ISREG(status.st_mode))
        error = CALL(walk, ftruncate, file, 0);
    if (error)
        CALL(walk, close, file);
    return error ? error : file;
}

long path_open(struct path_walk *walk, const char *path, int flags, unsigned mode)
{
    const long error = path_find(walk, path, PATH_FOLLOW_LAST_LINK);

    if (error)
        return error;
    const long file = open_found(walk, flags, mode);
    if (walk->folder >= 0)
        CALL(walk, close, walk->folder);
    return file;
}
