#include "outside/jit_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/proc.h"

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

void jit_map_refresh(struct jit_map *map)
{
    struct stat status;

    if (map->file && fstat(fileno(map->file), &status) == 0 && status.st_nlink > 0) {
        fseeko(map->file, status.st_size < ftello(map->file) ? 0 : ftello(map->file), SEEK_SET);
        return;
    }
    FILE *newer = open_map(map);
    if (newer && map->file)
        fclose(map->file);
    map->file = newer ? newer : map->file;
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
            return true;
        }
    }
    return false;
}

void jit_map_close(struct jit_map *map)
{
    if (map->file)
        fclose(map->file);
    free(map->line);
}
