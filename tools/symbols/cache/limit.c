#include "symbols/cache/limit.h"

#include <fnmatch.h>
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

/* The rest is for the program and its profile: one part in this many, of the disk for the whole
 * cache, and of the free space for one command. */
enum { DISK_SHARE = 10 };

/* Both sides of a diff have to fit, and SIGXFSZ is fatal. */
bool cache_has_room(const char *folder, uint64_t added, uint64_t size)
{
    struct statvfs disk;
    struct rlimit limit;

    return size <= MOST_BYTES / 2 && statvfs(folder, &disk) == 0 &&
           added + size <= (disk.f_bavail * disk.f_frsize + added) / DISK_SHARE &&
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

void cache_empty_folder(const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D && entry->fts_level > 0)
            remove(entry->fts_path);
    }
    if (walk)
        fts_close(walk);
}

void cache_trim(const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    ARRAY(struct build) builds = {0};
    uint64_t size = 0, weight = 0;
    struct statvfs disk;
    const uint64_t share =
        statvfs(folder, &disk) == 0 ? disk.f_blocks * disk.f_frsize / DISK_SHARE : MOST_BYTES;

    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level == 1 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F && entry->fts_level == 2 &&
                   fnmatch(".??????", entry->fts_name, 0) == 0) {
            remove(entry->fts_path); /* an interrupted copy of version 0.1's */
        } else if (entry->fts_info == FTS_F) {
            size += (uint64_t)entry->fts_statp->st_size;
        } else if (entry->fts_level == 1 && entry->fts_info == FTS_DP) {
            array_push(&builds, (struct build){copy_of(entry->fts_path, entry->fts_pathlen),
                                               entry->fts_statp->st_mtim, size});
            size = 0;
        }
    }
    if (walk)
        fts_close(walk);
    array_sort(&builds, last_used_first, NULL);
    FOR_EACH (build, &builds) {
        weight += MAX(build->size, LEAST_BUILD_BYTES);
        size += build->size;
        if (weight > MOST_BYTES || size > share) {
            cache_empty_folder(build->folder);
            remove(build->folder);
        }
        free(build->folder);
    }
    array_free(&builds);
}
