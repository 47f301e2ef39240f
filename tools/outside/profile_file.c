#include "outside/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "lifecycle/file_name.h"

/* As the library does: the last profile by that name may be the baseline. */
static void set_aside(const char *path)
{
    struct path_walk found;
    struct stat status;
    char old[NAME_MAX + sizeof ".old"];

    if (file_find(&found, path, PATH_KEEP_LAST_LINK) != 0)
        return;
    snprintf(old, sizeof old, "%s.old", found.name);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        !found.is_in_proc)
        renameat(found.folder, found.name, found.folder, old);
    close(found.folder);
}

bool profile_file_open(struct profile_file *file, const char *pattern,
                       const struct process_record *process)
{
    char place[PATH_MAX];
    struct sink resolved = sink_over(place, sizeof place);
    struct sink path = sink_over(file->path, sizeof file->path);

    file_name_resolve(pattern, &resolved);
    file_name_expand(place, process, (uint64_t)time(NULL), &path);
    if (resolved.failed || path.failed)
        return complain("cannot write %s: %s", file->path, strerror(ENAMETOOLONG));
    set_aside(file->path);
    file->descriptor = file_open(file->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file->descriptor < 0)
        return complain("cannot write %s: %s", file->path, file_error(errno));
    if (getrandom(&file->run, sizeof file->run, GRND_NONBLOCK) != sizeof file->run)
        file->run = (uint32_t)getpid();
    file->packer = allocate(1, sizeof *file->packer);
    return true;
}

bool profile_file_append(struct profile_file *file, struct chunk_header header,
                         struct bytes contents)
{
    uint8_t *packed = allocate(CHUNK_BOUND(contents.size), 1);

    header.run = file->run;
    const struct bytes chunk = chunk_pack(file->packer, header, contents, packed);
    errno = ENOSPC; /* the cause of a short write */
    const bool ok = write(file->descriptor, chunk.data, chunk.size) == (ssize_t)chunk.size;
    if (!ok && !file->has_failed)
        complain("cannot write %s: %s; the profile will lack these samples", file->path,
                 strerror(errno));
    file->has_failed |= !ok;
    file->samples += ok ? header.samples : 0;
    free(packed);
    return ok;
}

void profile_file_close(struct profile_file *file)
{
    if (file->packer)
        close(file->descriptor);
    free(file->packer);
}
