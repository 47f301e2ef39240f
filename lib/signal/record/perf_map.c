#include "signal/record/perf_map.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/footprint.h"
#include "signal/base/intern.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/code_table.h"

enum { BUFFER_BYTES = 64 << 10, MOST_BLOCKS_AT_ONCE = 64 };

/* So much of what was read last is read again, to see that the map has only been added to. */
enum { OVERLAP_BYTES = 4096 };

static char *buffer;
static size_t filled, consumed;

static bool has_news(const struct perf_map *map, const struct stat *status)
{
    return S_ISREG(status->st_mode) && (uint64_t)status->st_mtime >= map->not_before_s &&
           ((uint64_t)status->st_size != map->offset ||
            ns_of(status->st_mtim) != map->modified_ns || status->st_ino != map->inode) &&
           (status->st_uid == 0 ||
            status->st_uid == (map->user == PERF_MAP_OWN_USER ? (uid_t)sys(geteuid) : map->user));
}

uint64_t perf_map_news_ns(const struct perf_map *map)
{
    struct stat status = {0};

    return sys(newfstatat, map->folder, map->path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                   has_news(map, &status)
               ? ns_of(status.st_mtim)
               : 0;
}

static size_t overlap_of(uint64_t offset)
{
    return offset < OVERLAP_BYTES ? offset : OVERLAP_BYTES;
}

/* Of the bytes before `end` in the buffer, which are those before the map's offset. */
static uint64_t hash_overlap(const struct perf_map *map, size_t end)
{
    const size_t size = overlap_of(map->offset);

    return intern_hash(0, (struct bytes){buffer + end - size, size});
}

/* Returns whether the file still has what was read before. */
static bool read_on(const struct perf_map *map, long file)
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
    struct perf_map *const map = argument;
    const long file =
        sys(openat, map->folder, map->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status = {0};

    if (file < 0)
        return;
    if (sys(fstat, file, &status) == 0 && has_news(map, &status)) {
        const bool may_be_same =
            status.st_ino == map->inode &&
            ((uint64_t)status.st_size > map->size || ns_of(status.st_mtim) == map->modified_ns);
        if (!may_be_same || !read_on(map, file)) {
            map->offset = 0;
            read_on(map, file);
        }
        map->inode = status.st_ino;
        map->size = (uint64_t)status.st_size;
        map->modified_ns = ns_of(status.st_mtim);
    }
    sys(close, file);
}

/* Leaves whole lines in the buffer. The runtime may be in the middle of writing the last. */
static bool refill(struct perf_map *map)
{
    filled = consumed = 0;
    if (!perf_map_news_ns(map) ||
        !(buffer || (buffer = footprint_take(BUFFER_BYTES, FOOTPRINT_GROWTH))))
        return false;
    if (map->folder == AT_FDCWD)
        descriptor_run_privately(read_block, map);
    else
        read_block(map);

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
    code->name = (struct bytes){line, size < CODE_MAX_NAME_BYTES ? size : CODE_MAX_NAME_BYTES};
    return size > 0 && code->size > 0;
}

bool perf_map_read(struct perf_map *map, perf_map_visit *visit, void *owner)
{
    for (int blocks = 0; blocks < MOST_BLOCKS_AT_ONCE; blocks++) {
        if (!refill(map))
            return true;
        for (const char *line = buffer + consumed, *end; line < buffer + filled; line = end + 1) {
            struct code_record code = {0};
            end = memchr(line, '\n', (size_t)(buffer + filled - line));
            if (parse_line(line, end, &code))
                visit(owner, &code);
        }
    }
    return false;
}

const char *perf_map_file_path(uint64_t pid, char path[PERF_MAP_PATH_BYTES])
{
    struct sink name = sink_over(path, PERF_MAP_PATH_BYTES);

    text_add(&name, "/tmp/perf-");
    text_add_number(&name, pid, 10, 0);
    text_add(&name, ".map");
    return text_finish(&name);
}
