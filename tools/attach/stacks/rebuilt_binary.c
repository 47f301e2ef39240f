#include "attach/stacks/rebuilt_binary.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "attach/stacks/maps.h"
#include "base/text.h"

enum { MOST_BYTES = 512 << 20 };

typedef ARRAY(struct mapped_file) part_array;

static void add_if_part(part_array *parts, const struct mapped_file *mapping,
                        const struct mapped_file *code)
{
    if (mapping->inode == code->inode && strcmp(mapping->path, code->path) == 0 &&
        mapping->offset + mapping->size <= MOST_BYTES)
        array_push(parts, *mapping);
}

/* A page that two segments share is taken from the lower, which the loader has not written to. */
static int highest_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(((const struct mapped_file *)b)->start, ((const struct mapped_file *)a)->start);
}

struct bytes rebuilt_binary(uint32_t tid, const struct mapped_file *code)
{
    const int memory = open(phrase_of("/proc/%u/mem", tid).text, O_RDONLY | O_CLOEXEC);
    struct maps maps = maps_read(tid);
    part_array parts = {0};
    size_t size = sizeof(Elf64_Ehdr);
    bool ok = true;

    FOR_EACH (mapping, &maps.code)
        add_if_part(&parts, mapping, code);
    FOR_EACH (mapping, &maps.data)
        add_if_part(&parts, mapping, code);
    array_sort(&parts, highest_first, NULL);
    FOR_EACH (part, &parts)
        size = MAX(size, part->offset + part->size);

    Elf64_Ehdr *file = allocate(size, 1);
    FOR_EACH (part, &parts) { /* the gaps between segments may lie past the file's end */
        const ssize_t got =
            pread(memory, (char *)file + part->offset, part->size, (off_t)part->start);
        ok &= got > 0 || part->start != code->start;
    }
    file->e_shoff = file->e_shnum = file->e_shstrndx = 0;
    ok &= memcmp(file->e_ident, ELFMAG, SELFMAG) == 0;
    if (memory >= 0)
        close(memory);
    array_free(&parts);
    maps_free(&maps);
    if (!ok)
        free(file);
    return ok ? (struct bytes){file, size} : (struct bytes){0};
}
