#include "signal/modules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "signal/intern.h"
#include "signal/notes.h"
#include "signal/sys.h"
#include "signal/text.h"

enum { MAX_BUILD_ID_BYTES = 64 };

struct description {
    uint64_t bias;
    uint64_t file_size;
    uint64_t modified_s;
    size_t build_id_size;
    uint8_t build_id[MAX_BUILD_ID_BYTES];
    char path[PATH_MAX]; /* stored only up to its terminator */
};

static LARGE_VARIABLE struct intern_table known_modules;
static struct {
    const char *path;
    const ElfW(Phdr) * segments;
    uint32_t segment_count;
} program;
static uintptr_t vdso;
static atomic_uint pins, unloads;
static SIGNAL_SAFE_TLS unsigned own_unloads;

void modules_init(const char *program_path)
{
    program.path = program_path;
    program.segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    program.segment_count = (uint32_t)getauxval(AT_PHNUM);
    vdso = getauxval(AT_SYSINFO_EHDR);
}

struct bytes module_segment_at(const struct module *module, uintptr_t address)
{
    for (uint32_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        const uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
            address - start < segment->p_memsz)
            return (struct bytes){(const void *)start, segment->p_memsz};
    }
    return (struct bytes){NULL, 0};
}

/* A library's first page starts with its ELF header. The program's is not always at `start`: the
 * loader describes a program with gaps one segment at a time. */
static void find_segments(struct module *module, const struct link_map *map)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)module->start;

    if (!map->l_name[0]) {
        module->segments = program.segments;
        module->segment_count = program.segment_count;
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
               header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <=
                   module->end - module->start) {
        module->segments = (const ElfW(Phdr) *)(module->start + header->e_phoff);
        module->segment_count = header->e_phnum;
    }
}

static struct bytes build_id_among(struct cursor notes, uint64_t alignment)
{
    while (notes.left >= sizeof(ElfW(Nhdr))) {
        const ElfW(Nhdr) *note = cursor_take(&notes, sizeof *note).data;
        const struct bytes name = cursor_take(&notes, note->n_namesz);
        cursor_take(&notes, -(uintptr_t)notes.at % alignment);
        const struct bytes contents = cursor_take(&notes, note->n_descsz);
        if (note->n_type == NT_GNU_BUILD_ID && name.size == sizeof "GNU" &&
            memcmp(name.data, "GNU", name.size) == 0 && contents.size <= MAX_BUILD_ID_BYTES)
            return contents;
        cursor_take(&notes, -(uintptr_t)notes.at % alignment);
    }
    return (struct bytes){"", 0};
}

static struct bytes find_build_id(const struct module *module)
{
    struct bytes id = {"", 0};

    for (uint32_t i = 0; i < module->segment_count && id.size == 0; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        const struct bytes notes = {(void *)(module->bias + segment->p_vaddr), segment->p_memsz};
        if (segment->p_type == PT_NOTE && module_segment_at(module, (uintptr_t)notes.data).size)
            id = build_id_among(cursor_over(notes), segment->p_align == 8 ? 8 : 4);
    }
    return id;
}

/* The loader keeps a relative name as it was given, and the program may have changed folder since.
 * The kernel knows the file by the exact range of its first mapping. */
static bool ask_kernel_for_path(const struct module *module, struct sink *path)
{
    const struct bytes first = module_segment_at(module, module->start);
    char buffer[64];
    struct sink link = TEXT_IN(buffer);

    text_add(&link, "/proc/self/map_files/");
    text_add_number(&link, module->start, 16, 0);
    text_add(&link, "-");
    text_add_number(&link, (module->start + first.size + PAGE_BYTES - 1) & -(size_t)PAGE_BYTES, 16,
                    0);
    const long size = sys(readlinkat, AT_FDCWD, text_finish(&link), path->data, path->capacity);
    path->size = size > 0 ? (size_t)size : 0;
    return size > 0;
}

static void find_path(const struct module *module, const char *name, struct sink *path)
{
    if (module->start == vdso) {
        text_add(path, "[vdso]");
    } else if (name[0] == '\0') {
        text_add(path, program.path);
    } else if (name[0] == '/' && memcmp(name, "/proc/", strnlen(name, 6)) != 0) {
        text_add(path, name);
    } else if (!ask_kernel_for_path(module, path)) {
        const long size = name[0] == '/' ? 0 : sys(getcwd, path->data, path->capacity);
        if (size > 0) {
            path->size = (size_t)size - 1;
            text_add(path, "/");
        }
        text_add(path, name);
    }
}

/* Not inlined, so that its large frame is touched only by the thread that meets a module first. */
static __attribute__((noinline)) uint32_t describe(const struct module *module, const char *name,
                                                   struct bytes build_id, struct bytes key)
{
    struct description description = {.bias = module->bias, .build_id_size = build_id.size};
    struct sink path = TEXT_IN(description.path);
    struct stat status = {0};

    memcpy(description.build_id, build_id.data, build_id.size);
    find_path(module, name, &path);
    text_finish(&path);
    if (build_id.size == 0 && sys(newfstatat, AT_FDCWD, description.path, &status, 0) == 0) {
        description.file_size = (uint64_t)status.st_size;
        description.modified_s = (uint64_t)status.st_mtime;
    }
    const size_t size = offsetof(struct description, path) + path.size + 1;
    return intern_add(&known_modules, key, (struct bytes){&description, size});
}

static uint32_t identify(const struct module *module, const char *name)
{
    const struct bytes build_id = find_build_id(module);
    const struct bytes layout = {module->segments, module->segment_count * sizeof(ElfW(Phdr))};
    const uint64_t fingerprint =
        intern_hash(intern_hash(0, bytes_of_text(name)), build_id.size ? build_id : layout);
    const struct bytes key = {&fingerprint, sizeof fingerprint};
    const uint32_t id = intern_find(&known_modules, key);

    return id ? id : describe(module, name, build_id, key);
}

bool modules_find(uintptr_t address, struct module *module)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    *module = (struct module){
        .start = (uintptr_t)found.dlfo_map_start,
        .end = (uintptr_t)found.dlfo_map_end,
        .bias = found.dlfo_link_map->l_addr,
        .unwind_index = found.dlfo_eh_frame,
    };
    find_segments(module, found.dlfo_link_map);
    module->id = identify(module, found.dlfo_link_map->l_name);
    if (module->id == 0)
        note_raise(NOTE_TOO_MANY_MODULES);
    return module->id != 0;
}

struct module_record modules_describe(uint32_t id)
{
    const struct description *description = intern_value(&known_modules, id);

    return (struct module_record){
        .id = id,
        .load_bias = description->bias,
        .file_size = description->file_size,
        .modified_s = description->modified_s,
        .path = bytes_of_text(description->path),
        .build_id = {description->build_id, description->build_id_size},
    };
}

bool modules_pin(void)
{
    pins++;
    if (unloads == 0)
        return true;
    pins--;
    return false;
}

void modules_unpin(void)
{
    pins--;
}

void modules_begin_unloading(void)
{
    own_unloads++;
    unloads++;
    while (pins > 0)
        sys_sleep(10 * NS_PER_US);
}

void modules_end_unloading(void)
{
    unloads--;
    own_unloads--;
}

void modules_after_fork(void)
{
    pins = 0;
    unloads = own_unloads;
}
