#include "signal/record/perf_map.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/base/intern.h"
#include "signal/base/text.h"
#include "signal/record/perf_map_file.h"

enum { MAX_GENERATIONS = 4, MAX_NAME_BYTES = 1024, BUFFER_BYTES = 64 << 10 };

/* So much of what was read last is read again, to see that the map has only been added to. */
enum { OVERLAP_BYTES = 4096 };

struct map {
    uint64_t pid;
    uint64_t offset;                   /* of the first line that has not been read */
    uint64_t overlap;                  /* the hash of the bytes before that */
    uint64_t inode, size, modified_ns; /* as of the last read */
};

/* Oldest first, so that this process's own lines come last and win. */
static struct map maps[MAX_GENERATIONS];
static unsigned map_count, current;
static time_t loaded_s;

static char path[PERF_MAP_PATH_BYTES];
static char *buffer;
static size_t filled, consumed;

void perf_map_rewind(void)
{
    for (unsigned i = 0; i < map_count; i++)
        maps[i] = (struct map){.pid = maps[i].pid};
    current = 0;
    filled = consumed = 0;
}

void perf_map_follow(void)
{
    if (map_count == 0)
        loaded_s = timespec_of(sys_time(CLOCK_REALTIME_COARSE)).tv_sec;
    if (map_count == MAX_GENERATIONS)
        memmove(maps, maps + 1, --map_count * sizeof *maps);
    maps[map_count++].pid = (uint64_t)sys(getpid);
    perf_map_rewind();
}

/* A child also runs the code that its parent named. */
AFTER_FORK(perf_map_follow);

static uint64_t modified_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * NS_PER_S + (uint64_t)status->st_mtim.tv_nsec;
}

/* Anyone can write to /tmp, and a pid's earlier owner may have left a map there. */
static bool has_news(const struct map *map, const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_mtime >= loaded_s &&
           ((uint64_t)status->st_size != map->offset || modified_ns(status) != map->modified_ns ||
            status->st_ino != map->inode) &&
           status->st_uid == (uid_t)sys(geteuid);
}

static size_t overlap_of(uint64_t offset)
{
    return offset < OVERLAP_BYTES ? offset : OVERLAP_BYTES;
}

/* Of the bytes before `end` in the buffer, which are those before the map's offset. */
static uint64_t hash_overlap(const struct map *map, size_t end)
{
    const size_t size = overlap_of(map->offset);

    return intern_hash(0, (struct bytes){buffer + end - size, size});
}

/* Returns whether the file still has what was read before. */
static bool read_on(const struct map *map, long file)
{
    const size_t overlap = overlap_of(map->offset);
    const long size = sys(pread64, file, buffer, BUFFER_BYTES, map->offset - overlap);

    filled = size > 0 ? (size_t)size : 0;
    consumed = overlap;
    return filled >= overlap && hash_overlap(map, overlap) == map->overlap;
}

/* Some runtimes write their whole map anew, in place or under another name that they then change.
 */
static void read_block(void *argument)
{
    const long file = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct map *const map = argument;
    struct stat status = {0};

    if (file < 0)
        return;
    if (sys(fstat, file, &status) == 0 && has_news(map, &status)) {
        const bool may_be_same =
            status.st_ino == map->inode &&
            ((uint64_t)status.st_size > map->size || modified_ns(&status) == map->modified_ns);
        if (!may_be_same || !read_on(map, file)) {
            map->offset = 0;
            read_on(map, file);
        }
        map->inode = status.st_ino;
        map->size = (uint64_t)status.st_size;
        map->modified_ns = modified_ns(&status);
    }
    sys(close, file);
}

/* Leaves whole lines in the buffer. The runtime may be in the middle of writing the last. */
static bool refill(struct map *map)
{
    struct stat status = {0};

    perf_map_file_path(map->pid, path);
    filled = consumed = 0;
    if (sys(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        has_news(map, &status) &&
        (buffer || (buffer = footprint_take(BUFFER_BYTES, FOOTPRINT_GROWTH))))
        descriptor_run_privately(read_block, map);

    const bool is_full = filled == BUFFER_BYTES;
    while (filled > consumed && buffer[filled - 1] != '\n')
        filled--;
    if (filled == consumed && !is_full)
        return false;
    if (filled == consumed) /* an endless line: take it in pieces */
        filled = BUFFER_BYTES;
    map->offset += filled - consumed;
    map->overlap = hash_overlap(map, filled);
    buffer[filled - 1] = '\n';
    return true;
}

static bool take_number(const char **text, uint64_t *number)
{
    const char *const start = *text += (*text)[0] == '0' && (*text)[1] == 'x' ? 2 : 0;

    *number = text_read_number(text, 16);
    const char *const end = *text;
    while (**text == ' ' || **text == '\t')
        ++*text;
    return end > start && *text > end;
}

/* "START SIZE NAME", with the numbers in hexadecimal. */
static bool parse_line(const char *line, const char *end, struct code_record *code)
{
    if (!take_number(&line, &code->address) || !take_number(&line, &code->size))
        return false;
    const size_t size = (size_t)(end - line) - (end > line && end[-1] == '\r');
    code->name = (struct bytes){line, size < MAX_NAME_BYTES ? size : MAX_NAME_BYTES};
    return size > 0 && code->size > 0;
}

bool perf_map_next(struct code_record *code)
{
    for (;;) {
        while (consumed == filled && !refill(&maps[current])) {
            if (current + 1 >= map_count)
                return false;
            current++;
        }
        const char *line = buffer + consumed, *end = memchr(line, '\n', filled - consumed);
        consumed = (size_t)(end + 1 - buffer);
        if (parse_line(line, end, code))
            return true;
    }
}
