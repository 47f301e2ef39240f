#include "outside/jit_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/proc.h"
#include "settings/duration.h"

enum { LONGEST_NAME = 1024 };

/* The process names it by the pid, and puts it in the /tmp, of its own namespaces. Anyone may write
 * there, so the file must be its user's. */
static FILE *open_map(const struct jit_map *map)
{
    const struct phrase path = phrase_of("/proc/%u/root/tmp/perf-%u.map", map->pid,
                                         proc_status(map->pid, "NStgid:", map->pid));
    const int descriptor = open(path.text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;

    if (descriptor < 0)
        return NULL;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        (status.st_uid == 0 || status.st_uid == proc_status(map->pid, "Uid:", 0)) &&
        (uint64_t)status.st_mtime >= map->not_before_s)
        return fdopen(descriptor, "r");
    close(descriptor);
    return NULL;
}

/* Of the last few lines that have been read, as the file has them now. */
static uint64_t checksum_of_tail(FILE *file)
{
    uint8_t tail[4096];
    const off_t end = ftello(file), size = MIN(end, (off_t)sizeof tail);

    return pread(fileno(file), tail, (size_t)size, end - size) == size
               ? crc32_z(0, tail, (size_t)size)
               : UINT64_MAX;
}

static bool is_there(const struct jit_map *map, struct stat *status)
{
    return map->file && fstat(fileno(map->file), status) == 0 && status->st_nlink > 0;
}

/* Some runtimes write their whole map anew, in place or as another file. */
void jit_map_refresh(struct jit_map *map)
{
    struct stat status;
    FILE *newer = is_there(map, &status) ? NULL : open_map(map);

    if (newer && map->file)
        fclose(map->file);
    map->file = newer ? newer : map->file;
    if (!map->file || fstat(fileno(map->file), &status) != 0)
        return;
    fflush(map->file); /* which drops what was read ahead */
    fseeko(map->file, checksum_of_tail(map->file) == map->tail ? ftello(map->file) : 0, SEEK_SET);
    map->written_ns = (uint64_t)status.st_mtim.tv_sec * NS_PER_S + (uint64_t)status.st_mtim.tv_nsec;
}

bool jit_map_next(struct jit_map *map, struct code_record *code)
{
    for (ssize_t size; map->file && (size = getline(&map->line, &map->room, map->file)) > 0;) {
        int name = 0;
        if (map->line[size - 1] != '\n') { /* it is still being written */
            fseeko(map->file, -size, SEEK_CUR);
            break;
        }
        map->line[strcspn(map->line, "\r\n")] = '\0';
        if (sscanf(map->line, "%" SCNx64 " %" SCNx64 " %n", &code->address, &code->size, &name) ==
            2) {
            code->name = (struct bytes){map->line + name, strnlen(map->line + name, LONGEST_NAME)};
            code->since_ns = map->written_ns;
            return true;
        }
    }
    map->tail = map->file ? checksum_of_tail(map->file) : 0;
    return false;
}

void jit_map_close(struct jit_map *map)
{
    if (map->file)
        fclose(map->file);
    free(map->line);
}
