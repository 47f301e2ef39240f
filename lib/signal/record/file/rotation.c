#include "signal/record/file/rotation.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/file/file_locks.h"
#include "signal/record/file/files.h"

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
           chunk_read_header((struct bytes){bytes, sizeof bytes}, header) == CHUNK_COMPLETE;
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
    OWNED_BY_OTHER_RUN, /* of this user's */
    OWNED_BY_STRANGER,  /* another user's, or not a profile at all */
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
    inquiry->owner = !rotation_read_header((int)number, 0, &header) ? OWNED_BY_STRANGER
                     : header.run == inquiry->run                   ? OWNED_BY_THIS_RUN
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
    return inquiry.owner == OWNED_BY_OTHER_RUN && status.st_uid != (uid_t)sys(geteuid)
               ? OWNED_BY_STRANGER
               : inquiry.owner;
}

/* Adds the suffix under which a later run has set this one's file aside, if one has. */
static bool follow_aside(uint32_t run, struct sink *name)
{
    const size_t size = strlen((const char *)name->data);
    enum file_owner owner = OWNED_BY_OTHER_RUN;

    for (unsigned number = 1; owner != OWNED_BY_NOBODY && !name->failed; number++) {
        files_add_old_suffix(name, number);
        if ((owner = owner_of(text_finish(name), run)) == OWNED_BY_THIS_RUN)
            return true;
        name->size = size;
    }
    text_finish(name);
    return false;
}

int rotation_claim(const struct output_plan *plan, uint64_t period, struct sink *name)
{
    const char *path = (const char *)name->data;

    rotation_name(plan, period, name);
    const enum file_owner owner = owner_of(path, plan->run);
    /* Runs that rotate to the same name in the same second share the file. */
    if (owner == OWNED_BY_NOBODY || owner == OWNED_BY_THIS_RUN ||
        (plan->rotate_ns ? owner == OWNED_BY_OTHER_RUN : follow_aside(plan->run, name)))
        return 0;
    return plan->rotate_ns || !plan->handed_down ? (int)-files_set_aside(path, PATH_KEEP_LAST_LINK)
                                                 : ESTALE;
}

/* The names of a rotation are easy to foresee, and what waits at one must not stop it. */
long rotation_open(const struct output_plan *plan, const char *path)
{
    const int flags = O_RDWR | O_CREAT | O_APPEND;
    long number = files_open(path, flags);

    if (number == -PATH_PLANTED && plan->rotate_ns &&
        files_set_aside(path, PATH_KEEP_LAST_LINK) == 0)
        number = files_open(path, flags);
    if (number >= 0)
        file_lock_mark_writer((int)number, plan->run);
    return number;
}

void rotation_prune(const struct output_plan *plan, uint64_t period)
{
    static BULKY char path[PATH_MAX + 32];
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
