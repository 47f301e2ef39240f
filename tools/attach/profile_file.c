#include "attach/profile_file.h"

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
#include "signal/base/text.h"
#include "signal/record/file/claim.h"

static uint64_t random_number(void)
{
    uint64_t number;

    return getrandom(&number, sizeof number, GRND_NONBLOCK) == sizeof number
               ? number
               : (uint64_t)getpid() << 32 ^ (uint64_t)time(NULL);
}

uint64_t profile_file_new_image(struct profile_file *file)
{
    if (!file->last_image) /* other recorders may share the run */
        file->last_image = random_number();
    return ++file->last_image;
}

/* A pipe is written to patiently, and must break when its reader goes. */
static int open_claimed(struct claim *claim, struct sink *path)
{
    struct stat status;

    if (!claim->is_default_name && stat((const char *)path->data, &status) == 0 &&
        !S_ISREG(status.st_mode))
        return file_open((const char *)path->data, O_WRONLY | O_APPEND, 0);
    const int file = (int)claim_open(claim, path);
    if (file < 0)
        errno = -file;
    else
        claim_finish(claim, file);
    return file;
}

bool profile_file_open(struct profile_file *file, const char *pattern,
                       const struct process_record *process)
{
    char place[PATH_MAX];
    struct sink resolved = sink_over(place, sizeof place);
    struct sink path = sink_over(file->path, sizeof file->path);
    struct claim claim = {process, file_name_resolve(pattern, &resolved),
                          (uint32_t)random_number()};

    file_name_expand(place, process, (uint64_t)time(NULL), &path);
    if (resolved.failed || path.failed)
        return complain("cannot write %s: %s", file->path, strerror(ENAMETOOLONG));
    if ((file->descriptor = open_claimed(&claim, &path)) < 0)
        return complain("cannot write %s: %s", file->path, file_error(errno));
    file->run = claim.run;
    file->packer = allocate(1, sizeof *file->packer);
    return true;
}

void profile_file_adopt(struct profile_file *file, int descriptor)
{
    *file = (struct profile_file){"the snapshot", descriptor, .run = 1,
                                  .packer = allocate(1, sizeof *file->packer)};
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

void profile_file_announce(const struct profile_file *file)
{
    char buffer[PATH_MAX + 128];
    struct sink line = TEXT_IN(buffer);

    claim_describe_outcome(file->descriptor, file->path, file->samples, &line);
    if (isatty(STDERR_FILENO))
        complain("%s", text_finish(&line));
}

void profile_file_close(struct profile_file *file)
{
    if (file->packer)
        close(file->descriptor);
    free(file->packer);
}
