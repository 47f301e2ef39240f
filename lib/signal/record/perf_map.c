#include "signal/record/perf_map.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/base/text.h"

enum { MAX_GENERATIONS = 4, MAX_NAME_BYTES = 1024, BUFFER_BYTES = 64 << 10 };

struct map {
    uint64_t pid;
    uint64_t offset;
};

/* Oldest first, so that this process's own lines come last and win. */
static struct map maps[MAX_GENERATIONS];
static unsigned map_count, current;
static time_t loaded_s;

static char path[64];
static char *buffer;
static size_t filled, consumed;

void perf_map_rewind(void)
{
    for (unsigned i = 0; i < map_count; i++)
        maps[i].offset = 0;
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

/* Anyone can write to /tmp, and a pid's earlier owner may have left a map there. */
static bool has_news(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == (uid_t)sys(geteuid) &&
           status->st_mtime >= loaded_s && (uint64_t)status->st_size > maps[current].offset;
}

static void read_block(void *unused)
{
    const long file = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status = {0};

    (void)unused;
    if (file < 0)
        return;
    if (sys(fstat, file, &status) == 0 && has_news(&status)) {
        const long size = sys(pread64, file, buffer, BUFFER_BYTES, maps[current].offset);
        filled = size > 0 ? (size_t)size : 0;
    }
    sys(close, file);
}

/* Leaves whole lines in the buffer. The runtime may be in the middle of writing the last. */
static bool refill(void)
{
    struct sink name = TEXT_IN(path);
    struct stat status = {0};

    text_add(&name, "/tmp/perf-");
    text_add_number(&name, maps[current].pid, 10, 0);
    text_add(&name, ".map");
    filled = consumed = 0;
    if (sys(newfstatat, AT_FDCWD, text_finish(&name), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        has_news(&status) && (buffer || (buffer = footprint_take(BUFFER_BYTES, FOOTPRINT_GROWTH))))
        descriptor_run_privately(read_block, NULL);

    size_t whole = filled;
    while (whole > 0 && buffer[whole - 1] != '\n')
        whole--;
    if (whole == 0 && filled == BUFFER_BYTES) /* an endless line: take it in pieces */
        buffer[(whole = filled) - 1] = '\n';
    maps[current].offset += whole;
    return (filled = whole) > 0;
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
        while (consumed == filled && !refill()) {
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
