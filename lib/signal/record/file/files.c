#include "signal/record/file/files.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/file/file_locks.h"

static long call(long number, long first, long second, long third, long fourth)
{
    return sys_call(number, first, second, third, fourth, 0, 0);
}

static struct path_walk *new_walk(void)
{
    static BULKY struct path_walk walk; /* too large for a private job's stack */

    walk.call = call;
    return &walk;
}

long files_open(const char *path, int flags)
{
    return path_open(new_walk(), path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0600);
}

struct errand {
    const char *path;
    enum path_ending ending;
    long (*act)(const struct path_walk *found, void *argument);
    void *argument;
    long result;
};

static void find_and_act(void *argument)
{
    struct errand *errand = argument;
    struct path_walk *walk = new_walk();

    if ((errand->result = path_find(walk, errand->path, errand->ending)) < 0)
        return;
    errand->result = errand->act(walk, errand->argument);
    sys(close, walk->folder);
}

static long run_errand(struct errand errand)
{
    return descriptor_run_privately(find_and_act, &errand) ? errand.result : -EAGAIN;
}

static long look_up(const struct path_walk *found, void *status)
{
    return sys(newfstatat, found->folder, found->name, status,
               found->is_in_proc ? 0 : AT_SYMLINK_NOFOLLOW);
}

long files_look_up(const char *path, struct stat *status)
{
    return run_errand((struct errand){path, PATH_FOLLOW_LAST_LINK, look_up, .argument = status});
}

void files_add_old_suffix(struct sink *name, unsigned number)
{
    text_add(name, ".old");
    if (number > 1) {
        text_add(name, ".");
        text_add_number(name, number, 10, 0);
    }
}

enum occupant { NOTHING, FINISHED, BEING_WRITTEN };

static enum occupant occupant_of(int folder, const char *name)
{
    struct stat status = {0};

    if (sys(newfstatat, folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return NOTHING;
    if (!S_ISREG(status.st_mode))
        return FINISHED;
    const long file = sys(openat, folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return FINISHED;
    const bool has_writer = file_lock_find_writer((int)file, &(uint32_t){0});
    sys(close, file);
    return has_writer ? BEING_WRITTEN : FINISHED;
}

static long set_aside(const struct path_walk *found, void *unused)
{
    char buffer[NAME_MAX + 16];

    (void)unused;
    if (found->is_in_proc)
        return -FILES_IMMOVABLE;
    const bool is_finished = occupant_of(found->folder, found->name) != BEING_WRITTEN;
    for (unsigned number = 1;; number++) {
        struct sink old = TEXT_IN(buffer);
        text_add(&old, found->name);
        files_add_old_suffix(&old, number);
        const enum occupant occupant = occupant_of(found->folder, text_finish(&old));
        if (old.failed)
            return -ENAMETOOLONG;
        if (occupant == NOTHING || (occupant == FINISHED && is_finished && number == 1))
            return sys(renameat, found->folder, found->name, found->folder, buffer);
    }
}

long files_set_aside(const char *path, enum path_ending ending)
{
    return run_errand((struct errand){path, ending, .act = set_aside});
}

static long remove_name(const struct path_walk *found, void *unused)
{
    (void)unused;
    return sys(unlinkat, found->folder, found->name, 0);
}

long files_remove(const char *path)
{
    return run_errand((struct errand){path, PATH_KEEP_LAST_LINK, .act = remove_name});
}
