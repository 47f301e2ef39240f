#include "signal/record/file/claim.h"

#include <fcntl.h>

#include "signal/base/intern.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/file/file_locks.h"
#include "signal/record/file/files.h"

/* A try is lost only to a run that has won one. */
enum { MOST_TRIES = 10000, FLAGS = O_RDWR | O_CREAT | O_APPEND };

static uint32_t job_of(const struct claim *claim)
{
    return (uint32_t)intern_hash(intern_hash(0, claim->process->host), claim->process->program);
}

static long create_numbered(struct sink *path)
{
    const size_t stem = strlen((const char *)path->data) - strlen(".prof");
    long file = files_open((const char *)path->data, FLAGS | O_EXCL);

    for (uint64_t number = 2; file == -EEXIST; number++) {
        path->size = stem;
        text_add(path, "-");
        text_add_number(path, number, 10, 0);
        text_add(path, ".prof");
        const char *name = text_finish(path);
        file = path->failed ? -ENAMETOOLONG : files_open(name, FLAGS | O_EXCL);
    }
    return file;
}

static bool leads_to(const char *path, const struct stat *file)
{
    struct stat named = {0};

    return sys(newfstatat, AT_FDCWD, path, &named, 0) == 0 && named.st_dev == file->st_dev &&
           named.st_ino == file->st_ino;
}

static bool is_link(const char *path)
{
    struct stat name = {0};

    return sys(newfstatat, AT_FDCWD, path, &name, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISLNK(name.st_mode);
}

/* Gives 0 if the run may write the file, -EAGAIN if the name is to be opened again, or an error. */
static long settle(struct claim *claim, const char *path, int file, bool is_new)
{
    struct stat status = {0};
    uint32_t writer = 0;

    if (sys(fstat, file, &status) < 0 || !S_ISREG(status.st_mode))
        return 0;
    file_lock_enter(file);
    if (sys(fstat, file, &status) == 0 && !leads_to(path, &status))
        return -EAGAIN;
    const bool is_in_use = file_lock_find_writer(file, &writer);
    if (is_in_use && file_lock_find_start(file, job_of(claim))) {
        claim->run = writer;
        return 0;
    }
    const bool is_blank = !is_in_use && status.st_size == 0;
    const bool is_own = status.st_uid == (uid_t)sys(geteuid);
    if (is_blank &&
        (is_new || is_link(path) || (is_own && !(status.st_mode & (S_IRWXG | S_IRWXO)))))
        return 0;
    const long error = files_set_aside(path, PATH_FOLLOW_LAST_LINK);
    return !error ? -EAGAIN : error == -FILES_IMMOVABLE || (is_blank && is_own) ? 0 : error;
}

static long try_chosen_name(struct claim *claim, const char *path)
{
    const long created = files_open(path, FLAGS | O_EXCL);
    const long file = created == -EEXIST ? files_open(path, FLAGS) : created;
    struct stat status = {0};

    if (file < 0) { /* such as root's profile, in a folder of the user's */
        const bool is_moved = created == -EEXIST && files_look_up(path, &status) == 0 &&
                              S_ISREG(status.st_mode) &&
                              files_set_aside(path, PATH_FOLLOW_LAST_LINK) == 0;
        return is_moved ? -EAGAIN : file;
    }
    const long error = settle(claim, path, (int)file, created >= 0);
    if (error)
        sys(close, file);
    return error ? error : file;
}

long claim_open(struct claim *claim, struct sink *path)
{
    long file = claim->is_default_name ? create_numbered(path) : -EAGAIN;

    for (int tries = 0; file == -EAGAIN && tries < MOST_TRIES; tries++)
        file = try_chosen_name(claim, (const char *)path->data);
    return file;
}

void claim_finish(const struct claim *claim, int file)
{
    file_lock_mark_writer(file, claim->run);
    file_lock_mark_start(file, job_of(claim));
    file_lock_leave(file);
}

static const char *present_path(int file, const struct stat *status, const char *first_path)
{
    static BULKY char path[PATH_MAX];
    char buffer[48];
    struct sink link = TEXT_IN(buffer);

    text_add(&link, "/proc/thread-self/fd/");
    text_add_number(&link, (uint64_t)file, 10, 0);
    const long size = sys(readlinkat, AT_FDCWD, text_finish(&link), path, sizeof path - 1);
    path[size > 0 ? size : 0] = '\0';
    return !leads_to(first_path, status) && leads_to(path, status) ? path : first_path;
}

void claim_describe_outcome(int file, const char *path, uint64_t samples, struct sink *line)
{
    struct stat status = {0};

    text_add_number(line, samples, 10, 0);
    text_add(line, samples == 1 ? " sample" : " samples");
    if (sys(fstat, file, &status) == 0 && status.st_nlink == 0) {
        text_add(line, " lost: ");
        text_add_shell_word(line, path);
        text_add(line, " was removed during the recording; choose another place with -o");
    } else {
        text_add(line, " written; read them with: sampler report ");
        text_add_shell_word(line, present_path(file, &status, path));
    }
}
