#include "signal/record/rotation.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"

uint64_t rotation_period_start(const struct output_plan *plan, uint64_t period)
{
    return plan->start_s * NS_PER_S + period * plan->rotate_ns;
}

void rotation_name(const struct output_plan *plan, uint64_t period, struct sink *name)
{
    static const char suffix[] = ".prof";
    struct bytes stem = bytes_of_text(plan->path);

    if (plan->rotate_ns && stem.size >= strlen(suffix) &&
        strcmp(plan->path + stem.size - strlen(suffix), suffix) == 0)
        stem.size -= strlen(suffix);
    sink_bytes(name, stem);
    if (plan->rotate_ns) {
        text_add(name, "-");
        text_add_time(name, rotation_period_start(plan, period) / NS_PER_S);
        text_add(name, suffix);
    }
    text_finish(name);
}

int rotation_set_aside(const char *path)
{
    char buffer[PATH_MAX + 64];
    struct sink old = TEXT_IN(buffer);

    text_add(&old, path);
    text_add(&old, ".old");
    return (int)-sys(renameat, AT_FDCWD, path, AT_FDCWD, text_finish(&old));
}

bool rotation_read_header(int number, uint64_t offset, struct chunk_header *header)
{
    uint8_t bytes[CHUNK_HEADER_BYTES];

    return sys(pread64, number, bytes, sizeof bytes, offset) == sizeof bytes &&
           chunk_read_header((struct bytes){bytes, sizeof bytes}, header) == CHUNK_WHOLE;
}

struct inquiry {
    const char *path;
    uint32_t run;
    enum file_owner owner;
};

static void look_inside(void *argument)
{
    struct inquiry *inquiry = argument;
    const long number = sys(openat, AT_FDCWD, inquiry->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct chunk_header header;

    if (number < 0)
        return;
    inquiry->owner = rotation_read_header((int)number, 0, &header) && header.run == inquiry->run
                         ? OWNED_BY_THIS_RUN
                         : OWNED_BY_OTHER_RUN;
    sys(close, number);
}

enum file_owner rotation_owner_of(const char *path, uint32_t run)
{
    struct inquiry inquiry = {path, run, OWNED_BY_NOBODY};
    struct stat status = {0};

    if (sys(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status.st_mode) && status.st_size > 0)
        descriptor_run_privately(look_inside, &inquiry);
    return inquiry.owner;
}

void rotation_prune(const struct output_plan *plan, uint64_t period)
{
    static char path[PATH_MAX + 32];
    static uint32_t pruned_run;
    static uint64_t pruned_at, pruned_below;
    uint64_t kept = 1, oldest_kept = period;

    if (!plan->keep || !plan->rotate_ns || (pruned_run == plan->run && pruned_at == period))
        return;
    /* A period in which nothing ran has no file, so count files rather than periods. */
    for (uint64_t older = period; older-- > (pruned_run == plan->run ? pruned_below : 0);) {
        struct sink name = TEXT_IN(path);
        struct stat status;
        rotation_name(plan, older, &name);
        if (kept < plan->keep) {
            if (sys(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0) {
                kept++;
                oldest_kept = older;
            }
        } else if (rotation_owner_of(path, plan->run) == OWNED_BY_THIS_RUN) {
            sys(unlinkat, AT_FDCWD, path, 0);
        }
    }
    pruned_run = plan->run;
    pruned_at = period;
    pruned_below = oldest_kept;
}
