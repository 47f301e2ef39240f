#include "signal/record/jitdump.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/footprint.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/code_table.h"

enum { BUFFER_BYTES = 32 << 10, MOST_BLOCKS_AT_ONCE = 128 };
enum { MAGIC = 0x4a695444, CODE_LOAD = 0 };

struct file_header {
    uint32_t magic, version, size;
};

struct record_header {
    uint32_t kind, size;
    uint64_t time;
};

/* The name follows, and then a copy of the code. */
struct code_load {
    struct record_header header;
    uint32_t pid, tid;
    uint64_t mapped_at, address, size, index;
};

/* So much of a record has all that we read. */
enum { RECORD_START_BYTES = sizeof(struct code_load) + CODE_MAX_NAME_BYTES };
_Static_assert((int)RECORD_START_BYTES <= (int)BUFFER_BYTES, "a block holds a record's start");

static char *buffer;

static bool has_buffer(void)
{
    return buffer || (buffer = footprint_take(BUFFER_BYTES, FOOTPRINT_GROWTH));
}

static void consider_mapping(struct jitdump *dump, const char *line, uint64_t own_pid)
{
    static const char prefix[] = "/jit-";
    const char *const end = line + strlen(line);
    const char *const path = memchr(line, '/', (size_t)(end - line));
    const char *name = end;

    if (!path || (size_t)(end - path) >= sizeof dump->path)
        return;
    while (*name != '/')
        name--;
    if ((size_t)(end - name) < strlen(prefix) || memcmp(name, prefix, strlen(prefix)) != 0)
        return;
    name += strlen(prefix);
    const uint64_t pid = text_read_number(&name, 10);
    if (strcmp(name, ".dump") != 0 || pid == dump->pid || (dump->pid && pid != own_pid))
        return;
    memcpy(dump->path, path, strlen(path) + 1);
    dump->pid = pid;
    dump->offset = dump->size_read = 0;
}

struct search {
    struct jitdump *dump;
    uint64_t own_pid;
};

static void search_mappings(void *argument)
{
    const struct search *search = argument;
    const long file = sys(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    size_t kept = 0;

    if (file < 0)
        return;
    for (long size; (size = sys(read, file, buffer + kept, BUFFER_BYTES - kept)) > 0;) {
        char *line = buffer, *const limit = buffer + kept + size;
        for (char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1) {
            *end = '\0';
            consider_mapping(search->dump, line, search->own_pid);
        }
        kept = (size_t)(limit - line);
        memmove(buffer, line, kept);
    }
    sys(close, file);
}

void jitdump_find(struct jitdump *dump)
{
    if (has_buffer())
        descriptor_run_privately(search_mappings, &(struct search){dump, (uint64_t)sys(getpid)});
}

bool jitdump_has_news(const struct jitdump *dump)
{
    struct stat status = {0};

    return dump->path[0] && sys(newfstatat, AT_FDCWD, dump->path, &status, 0) == 0 &&
           S_ISREG(status.st_mode) && (uint64_t)status.st_size > dump->size_read;
}

/* What the buffer holds: the file from the dump's offset on. */
struct block {
    const struct jitdump *dump;
    size_t size;
    uint64_t file_size;
};

static void read_block(void *argument)
{
    struct block *const block = argument;
    const long file = sys(openat, AT_FDCWD, block->dump->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {0};

    if (file < 0)
        return;
    sys(fstat, file, &status);
    const long size = sys(pread64, file, buffer, BUFFER_BYTES, block->dump->offset);
    block->size = size > 0 ? (size_t)size : 0;
    block->file_size = (uint64_t)status.st_size;
    sys(close, file);
}

/* These two give the size of what begins with those bytes, or 0 if it is not all written yet, or
 * is malformed. */
static size_t take_file_header(struct bytes bytes)
{
    struct file_header header;

    if (bytes.size < sizeof header)
        return 0;
    memcpy(&header, bytes.data, sizeof header);
    return header.magic == MAGIC && header.size >= sizeof header ? header.size : 0;
}

static size_t take_record(struct bytes bytes, perf_map_visit *visit, void *owner)
{
    struct code_load load;

    if (bytes.size < sizeof load.header)
        return 0;
    memcpy(&load.header, bytes.data, sizeof load.header);
    const size_t size = load.header.size;
    const size_t needed = size < RECORD_START_BYTES ? size : RECORD_START_BYTES;
    if (size < sizeof load.header || bytes.size < needed)
        return 0;
    if (load.header.kind != CODE_LOAD || size <= sizeof load)
        return size;

    memcpy(&load, bytes.data, sizeof load);
    const char *const name = (const char *)bytes.data + sizeof load;
    struct code_record code = {.address = load.address,
                               .size = load.size,
                               .name = {name, strnlen(name, needed - sizeof load)}};
    if (code.size > 0 && code.name.size > 0)
        visit(owner, &code);
    return size;
}

void jitdump_read(struct jitdump *dump, perf_map_visit *visit, void *owner)
{
    for (int i = 0; i < MOST_BLOCKS_AT_ONCE && jitdump_has_news(dump) && has_buffer(); i++) {
        struct block block = {.dump = dump};
        size_t taken = 0;

        descriptor_run_privately(read_block, &block);
        for (size_t size = 1; size > 0 && taken < block.size; taken += size) {
            const struct bytes rest = {buffer + taken, block.size - taken};
            size = dump->offset + taken == 0 ? take_file_header(rest)
                                             : take_record(rest, visit, owner);
        }
        dump->offset += taken;
        if (taken == 0 || dump->offset >= block.file_size) {
            dump->size_read = block.file_size;
            return;
        }
    }
}
