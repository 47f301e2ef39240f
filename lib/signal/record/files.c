#include "signal/record/files.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"

static long call(long number, long first, long second, long third, long fourth)
{
    return sys_call(number, first, second, third, fourth, 0, 0);
}

static struct path_walk *new_walk(void)
{
    static struct path_walk walk; /* too large for a private job's stack */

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

static long set_aside(const struct path_walk *found, void *unused)
{
    char buffer[NAME_MAX + 8];
    struct sink old = TEXT_IN(buffer);

    (void)unused;
    if (found->is_in_proc)
        return 0;
    text_add(&old, found->name);
    text_add(&old, ".old");
    return sys(renameat, found->folder, found->name, found->folder, text_finish(&old));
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
