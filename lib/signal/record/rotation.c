#include "signal/record/rotation.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/files.h"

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

bool rotation_read_header(int number, uint64_t offset, struct chunk_header *header)
{
    uint8_t bytes[CHUNK_HEADER_BYTES];

    return sys(pread64, number, bytes, sizeof bytes, offset) == sizeof bytes &&
           chunk_read_header((struct bytes){bytes, sizeof bytes}, header) == CHUNK_WHOLE;
}

uint64_t rotation_count_samples(int number)
{
    struct chunk_header header;
    uint64_t offset = 0, samples = 0;

    for (; rotation_read_header(number, offset, &header);
         offset += CHUNK_HEADER_BYTES + header.stored_size)
        samples += header.samples;
    return offset > 0 ? samples : OUTPUT_UNCOUNTED;
}

enum file_owner {
    OWNED_BY_NOBODY, /* missing, empty, unreadable or not a regular file */
    OWNED_BY_THIS_RUN,
    OWNED_BY_OTHER_RUN, /* or not a profile at all */
};

struct inquiry {
    const char *path;
    uint32_t run;
    enum file_owner owner;
};

static void look_inside(void *argument)
{
    struct inquiry *inquiry = argument;
    const long number = files_open(inquiry->path, O_RDONLY);
    struct chunk_header header;

    if (number < 0)
        return;
    inquiry->owner = rotation_read_header((int)number, 0, &header) && header.run == inquiry->run
                         ? OWNED_BY_THIS_RUN
                         : OWNED_BY_OTHER_RUN;
    sys(close, number);
}

static enum file_owner owner_of(const char *path, uint32_t run)
{
    struct inquiry inquiry = {path, run, OWNED_BY_NOBODY};
    struct stat status = {0};

    if (sys(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status.st_mode) && status.st_size > 0)
        descriptor_run_surely(-1, look_inside, &inquiry);
    return inquiry.owner;
}

int rotation_claim(const struct output_plan *plan, uint64_t period, struct sink *name)
{
    const char *path = (const char *)name->data;

    rotation_name(plan, period, name);
    if (owner_of(path, plan->run) != OWNED_BY_OTHER_RUN)
        return 0;
    if (plan->rotate_ns || !plan->handed_down)
        return (int)-files_set_aside(path, PATH_KEEP_LAST_LINK);
    /* This run had the name from its start, so it is a later one that has moved ours. */
    name->size = strlen(path);
    text_add(name, ".old");
    return owner_of(text_finish(name), plan->run) == OWNED_BY_THIS_RUN ? 0 : ESTALE;
}

/* The names of a rotation are easy to foresee, and what waits at one must not stop it. */
long rotation_open(const struct output_plan *plan, const char *path)
{
    const int flags = O_RDWR | O_CREAT | O_APPEND;
    const long number = files_open(path, flags);

    return number == -PATH_PLANTED && plan->rotate_ns &&
                   files_set_aside(path, PATH_KEEP_LAST_LINK) == 0
               ? files_open(path, flags)
               : number;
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
        } else if (owner_of(path, plan->run) == OWNED_BY_THIS_RUN) {
            files_remove(path);
        }
    }
    pruned_run = plan->run;
    pruned_at = period;
    pruned_below = oldest_kept;
}
