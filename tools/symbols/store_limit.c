#include "symbols/store_limit.h"

#include <fts.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/memory.h"

static const uint64_t MOST_BYTES = UINT64_C(4) << 30;

/* A build counts as at least this, which bounds their number and so the time to weigh them. */
static const uint64_t LEAST_BUILD_BYTES = 1 << 20;

static uint64_t free_bytes(const char *folder)
{
    struct statvfs disk;

    return statvfs(folder, &disk) == 0 ? disk.f_bavail * disk.f_frsize : 0;
}

/* Both sides of a diff have to fit, the profile needs the disk too, and SIGXFSZ is fatal. */
bool store_has_room(const char *folder, uint64_t size)
{
    struct rlimit limit;

    return size <= MIN(MOST_BYTES, free_bytes(folder)) / 2 &&
           getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

struct build {
    char *folder;
    struct timespec used;
    uint64_t size;
};

static int last_used_first(const void *a, const void *b, void *unused)
{
    const struct build *first = a, *second = b;

    (void)unused;
    return first->used.tv_sec != second->used.tv_sec
               ? ORDER(second->used.tv_sec, first->used.tv_sec)
               : ORDER(second->used.tv_nsec, first->used.tv_nsec);
}

static void remove_build(const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
    }
    if (walk)
        fts_close(walk);
}

void store_trim(const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    ARRAY(struct build) builds = {0};
    uint64_t size = 0, room = free_bytes(folder), weight = 0;

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        size += entry->fts_info == FTS_F ? (uint64_t)entry->fts_statp->st_size : 0;
        if (entry->fts_level == 1 && entry->fts_info == FTS_DP) {
            array_push(&builds, (struct build){copy_of(entry->fts_path, entry->fts_pathlen),
                                               entry->fts_statp->st_mtim, size});
            room += size;
            size = 0;
        }
    }
    if (walk)
        fts_close(walk);
    array_sort(&builds, last_used_first, NULL);
    FOR_EACH (build, &builds) {
        weight += MAX(build->size, LEAST_BUILD_BYTES);
        if (weight > MIN(MOST_BYTES, room / 2))
            remove_build(build->folder);
        free(build->folder);
    }
    array_free(&builds);
}
