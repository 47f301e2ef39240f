#include "signal/base/libc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "signal/base/memory.h"
#include "signal/base/sys.h"

/* glibc's struct dl_find_object, which old headers lack. */
struct found_object {
    uint64_t flags;
    uintptr_t start, end;
    const struct link_map *map;
    const uint8_t *unwind_index;
    uint64_t reserved[7];
};

/* Each is NULL where libc is too old to have it. */
#define IF_PRESENT(name) __asm__(#name) __attribute__((weak, visibility("default")))
int find_object(uintptr_t address, struct found_object *found) IF_PRESENT(_dl_find_object);
extern const char single_threaded[] IF_PRESENT(__libc_single_threaded);
const char *error_description(int error) IF_PRESENT(strerrordesc_np);

/* Before 2.35, objects are found in the loader's list, without its lock. */

enum { MAX_OBJECTS = 1 << 16, HINTS = 64, HINT_BITS = 16 };

/* The caller may have interrupted the freeing of an entry, so each read of one is checked. */
#define FIELD_OF(memory, map, field) word_at(memory, &(map)->field)

static uintptr_t word_at(struct memory *memory, const void *address)
{
    uint64_t word = 0;

    memory_read(memory, (uintptr_t)address, &word);
    return word;
}

static bool describe_if_holds(struct loaded_object *object, uintptr_t bias,
                              const ElfW(Phdr) * segments, size_t count, uintptr_t address)
{
    bool holds = false;

    *object = (struct loaded_object){.start = UINTPTR_MAX};
    for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
        const uintptr_t start = bias + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            object->unwind_index = (const uint8_t *)start;
        /* The gap before the loader's own data is free, and a small library may be put in it. */
        if (segment->p_type != PT_LOAD || (bias == _r_debug.r_ldbase && segment->p_flags & PF_W))
            continue;
        holds |= address - start < segment->p_memsz;
        object->start = start < object->start ? page_start(start) : object->start;
        object->end = start + segment->p_memsz; /* they ascend */
    }
    return holds;
}

/* A library is linked to start at 0, so its ELF header is at its bias. */
static bool library_holds(struct memory *memory, const struct link_map *map, uintptr_t address,
                          struct loaded_object *object)
{
    const struct link_map *previous = (const struct link_map *)FIELD_OF(memory, map, l_prev);
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)FIELD_OF(memory, map, l_addr);
    const uintptr_t magic = word_at(memory, header), bias = (uintptr_t)header;

    if (!previous || FIELD_OF(memory, previous, l_next) != (uintptr_t)map ||
        bias != page_start(bias) || memcmp(&magic, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > PAGE_BYTES ||
        !describe_if_holds(object, bias, (const ElfW(Phdr) *)(bias + header->e_phoff),
                           header->e_phnum, address))
        return false;
    object->map = map;
    return true;
}

/* The loader lists itself among the libraries that came with the program, and those stay. */
static const struct link_map *nearest_library_below(struct memory *memory, uintptr_t address,
                                                    enum unloading unloading)
{
    const struct link_map *map = _r_debug.r_map, *nearest = NULL;
    uintptr_t highest = 0;

    for (unsigned count = 0; count < MAX_OBJECTS; count++) {
        if (!(map = (const struct link_map *)FIELD_OF(memory, map, l_next)))
            break;
        const uintptr_t bias = FIELD_OF(memory, map, l_addr);
        if (bias <= address && bias > highest) {
            highest = bias;
            nearest = map;
        }
        if (unloading == OTHERS_UNLOADING && bias == _r_debug.r_ldbase)
            break;
    }
    return nearest;
}

static NOT_INLINED bool find_in_list(uintptr_t address, enum unloading unloading,
                                     struct loaded_object *object)
{
    static const struct link_map *_Atomic hints[HINTS];
    const struct link_map *_Atomic *const hint = &hints[(address >> HINT_BITS) % HINTS];
    const struct link_map *map = unloading == NONE_UNLOADING ? *hint : NULL;
    struct memory memory = {.file = -1};

    if (describe_if_holds(object, _r_debug.r_map->l_addr, (const ElfW(Phdr) *)getauxval(AT_PHDR),
                          getauxval(AT_PHNUM), address)) {
        object->map = _r_debug.r_map;
        return true;
    }
    if (map && library_holds(&memory, map, address, object))
        return true;
    map = nearest_library_below(&memory, address, unloading);
    if (!map || !library_holds(&memory, map, address, object))
        return false;
    *hint = map;
    return true;
}

bool libc_find_object(uintptr_t address, enum unloading unloading, struct loaded_object *object)
{
    struct found_object found;

    if (!find_object)
        return find_in_list(address, unloading, object);
    if (find_object(address, &found) != 0)
        return false;
    *object = (struct loaded_object){found.start, found.end, found.map, found.unwind_index};
    return true;
}

/* Before 2.32, /proc has to say: that folder has two links, and one for each thread. */
HOT bool libc_is_single_threaded(void)
{
    static atomic_bool has_had_threads;
    struct stat folder = {0};

    if (single_threaded)
        return *(const volatile char *)single_threaded;
    if (!has_had_threads &&
        (sys(newfstatat, AT_FDCWD, "/proc/self/task", &folder, 0) != 0 || folder.st_nlink != 3))
        has_had_threads = true;
    return !has_had_threads;
}

/* Before 2.32, only strerror knows, and it may lock. These are what a file is likely to give. */
const char *libc_describe_error(int error)
{
    static const struct {
        int error;
        const char *text;
    } usual[] = {
        {EACCES, "Permission denied"},       {ENOENT, "No such file or directory"},
        {ENOSPC, "No space left on device"}, {EDQUOT, "Disk quota exceeded"},
        {EFBIG, "File too large"},           {EROFS, "Read-only file system"},
        {EISDIR, "Is a directory"},          {ENOTDIR, "Not a directory"},
        {EMFILE, "Too many open files"},     {ELOOP, "Too many levels of symbolic links"},
        {EPERM, "Operation not permitted"},  {ENAMETOOLONG, "File name too long"},
    };
    const char *text = error_description ? error_description(error) : NULL;

    for (size_t i = 0; !text && i < sizeof usual / sizeof *usual; i++)
        text = usual[i].error == error ? usual[i].text : NULL;
    return text ? text : "Unknown error";
}
