#include "attach/stacks/maps.h"

#include <inttypes.h>

#include "base/proc.h"

static void add_line(struct maps *maps, const char *line)
{
    struct mapped_file mapping;
    char access[5];
    uint64_t end;
    int path = 0;

    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &mapping.start,
               &end, access, &mapping.offset, &mapping.inode, &path) != 5 ||
        (access[2] != 'x' && mapping.inode == 0))
        return;
    mapping.size = end - mapping.start;
    mapping.path = arena_copy(&maps->paths, line + path, strcspn(line + path, "\n"));
    if (access[2] == 'x')
        array_push(&maps->code, mapping);
    else
        array_push(&maps->data, mapping);
}

struct maps maps_read(uint32_t tid)
{
    FILE *file = proc_open(tid, "maps");
    struct maps maps = {0};
    char *line = NULL;

    for (size_t room = 0; file && getline(&line, &room, file) > 0;)
        add_line(&maps, line);
    free(line);
    if (file)
        fclose(file);
    return maps;
}

void maps_free(struct maps *maps)
{
    array_free(&maps->code);
    array_free(&maps->data);
    arena_free(&maps->paths);
}
