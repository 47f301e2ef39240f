#include "symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fts.h>
#include <stdarg.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "settings/duration.h"
#include "symbols/debuginfod.h"
#include "symbols/split_dwarf.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

__attribute__((format(printf, 1, 2))) static struct elf_file open_at(const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return elf_file_open(path);
}

static struct elf_file open_own_vdso(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

    if (!header)
        return (struct elf_file){0};
    return elf_file_of_bytes(
        (struct bytes){header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize});
}

static bool is_same_build(struct elf_file file, const struct module *module)
{
    struct stat status;

    if (*module->build_id)
        return strcmp(elf_build_id(file.elf).text, module->build_id) == 0;
    return module->file_size == 0 ||
           (fstat(file.descriptor, &status) == 0 && (uint64_t)status.st_size == module->file_size &&
            (uint64_t)status.st_mtime == module->modified_s);
}

/* A profile has a binary's date only to the second, and a rebuild can come within it. */
static bool is_later_build(struct elf_file file, const struct module *module, uint64_t end_ns)
{
    struct stat status;

    return !*module->build_id && module->modified_s == end_ns / NS_PER_S && file.elf &&
           fstat(file.descriptor, &status) == 0 &&
           (uint64_t)status.st_mtim.tv_nsec > end_ns % NS_PER_S;
}

static void keep(struct binary *binary, struct elf_file file)
{
    GElf_Shdr header;

    if (!file.elf)
        return;
    array_push(&binary->files, file);
    if (!binary->code && (elf_section(file.elf, ".text", &header) || !elf_nextscn(file.elf, NULL)))
        binary->code = file.elf;
    if (!binary->debug && (elf_section(file.elf, ".debug_info", &header) ||
                           elf_section(file.elf, ".zdebug_info", &header)))
        binary->debug = file.elf;
}

static bool keep_if_same(struct binary *binary, struct elf_file file, const struct module *module)
{
    const bool is_same = file.elf && is_same_build(file, module);

    if (is_same)
        keep(binary, file);
    else
        elf_file_close(file);
    return is_same;
}

static void try_own_path(struct binary *binary, const struct binary_finder *finder,
                         const struct module *module)
{
    const bool is_vdso = strcmp(module->path, VDSO_PATH) == 0;
    const struct elf_file file = is_vdso ? open_own_vdso() : elf_file_open(module->path);

    if (is_vdso)
        binary->problem = phrase_of("is another kernel's");
    else if (!file.elf && errno == ENOENT)
        binary->problem = phrase_of("is gone");
    else if (!file.elf)
        binary->problem = phrase_of("cannot be read (%s)", strerror(errno));
    else
        binary->problem = phrase_of("was rebuilt after this profile was taken (%s differs)",
                                    *module->build_id ? "build id" : "size or date");
    if (is_later_build(file, module, finder->end_ns))
        elf_file_close(file);
    else
        keep_if_same(binary, file, module);
}

/* The files are known by their contents, so their names and the folders' layout do not matter. */
static void catalogue_folder(struct binary_finder *finder, const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        const struct elf_file file =
            entry->fts_info == FTS_F ? elf_file_open(entry->fts_path) : (struct elf_file){0};
        if (!file.elf)
            continue;
        const struct phrase id = elf_build_id(file.elf);
        array_push(&finder->catalogue,
                   (struct catalogued_file){
                       arena_copy(&finder->texts, id.text, strlen(id.text)),
                       arena_copy(&finder->texts, entry->fts_path, strlen(entry->fts_path))});
        elf_file_close(file);
    }
    if (walk)
        fts_close(walk);
}

static void try_users_folders(struct binary *binary, struct binary_finder *finder,
                              const struct module *module)
{
    if (!finder->has_catalogue) {
        FOR_EACH (folder, &finder->options->folders)
            catalogue_folder(finder, *folder);
        finder->has_catalogue = true;
    }
    FOR_EACH (file, &finder->catalogue) {
        const bool has_identity = *module->build_id || module->file_size;
        if (has_identity && strcmp(file->build_id, module->build_id) == 0)
            keep_if_same(binary, elf_file_open(file->path), module);
    }
}

static void keep_if_linked(struct binary *binary, struct elf_file file, const struct module *module,
                           GElf_Word crc)
{
    size_t size = 0;
    const char *bytes = file.elf && !binary->debug ? elf_rawfile(file.elf, &size) : NULL;

    if (bytes && (*module->build_id ? is_same_build(file, module)
                                    : crc32_z(0, (const Bytef *)bytes, size) == crc))
        keep(binary, file);
    else
        elf_file_close(file);
}

static void try_debug_link(struct binary *binary, const struct binary_finder *finder,
                           const struct module *module)
{
    const char *path = module->path;
    const int folder = (int)(text_base_name(path) - path);
    GElf_Word crc;
    const char *name = dwelf_elf_gnu_debuglink(binary->code, &crc);

    if (!name)
        return;
    keep_if_linked(binary, open_at("%.*s%s", folder, path, name), module, crc);
    keep_if_linked(binary, open_at("%.*s.debug/%s", folder, path, name), module, crc);
    keep_if_linked(binary, open_at(SYSTEM_DEBUG_FOLDER "%.*s%s", folder, path, name), module, crc);
    FOR_EACH (other, &finder->options->folders)
        keep_if_linked(binary, open_at("%s/%s", *other, name), module, crc);
}

static bool has_file_like(const struct binary *binary, struct elf_file file)
{
    FOR_EACH (held, &binary->files) {
        if (lseek(held->descriptor, 0, SEEK_END) == lseek(file.descriptor, 0, SEEK_END))
            return true;
    }
    return false;
}

static void try_store(struct binary *binary, struct binary_finder *finder,
                      const struct module *module)
{
    elf_file_array copies = store_files(&finder->store, module);
    GElf_Word crc = 0;

    FOR_EACH (copy, &copies) {
        const bool is_new = !has_file_like(binary, *copy);
        if (is_new && is_same_build(*copy, module) &&
            !is_later_build(*copy, module, finder->end_ns))
            keep(binary, *copy);
        else if (is_new && binary->code && dwelf_elf_gnu_debuglink(binary->code, &crc))
            keep_if_linked(binary, *copy, module, crc);
        else
            elf_file_close(*copy);
    }
    array_free(&copies);
}

static void try_mini_debug_info(struct binary *binary)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(elf_section(binary->code, ".gnu_debugdata", &header), NULL);

    if (data)
        keep(binary, elf_file_of_bytes((struct bytes){data->d_buf, data->d_size}));
}

struct binary binary_open(struct binary_finder *finder, const struct module *module)
{
    const char *id = module->build_id;
    const bool may_download = *id && finder->options->may_download;
    struct binary binary = {0};

    try_own_path(&binary, finder, module);
    if (!binary.code || !binary.debug)
        try_users_folders(&binary, finder, module);
    if (!binary.debug && strlen(id) > 2)
        keep_if_same(&binary, open_at(SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2),
                     module);
    if (!binary.code)
        try_store(&binary, finder, module);
    if (!binary.code && may_download)
        keep_if_same(&binary, debuginfod_fetch("executable", id), module);
    if (!binary.debug && binary.code)
        try_debug_link(&binary, finder, module);
    if (!binary.debug && binary.code)
        try_store(&binary, finder, module);
    if (!binary.debug && may_download)
        keep_if_same(&binary, debuginfod_fetch("debuginfo", id), module);
    FOR_EACH (file, &binary.files) {
        if (store_keep(&finder->store, module, *file) && file->elf == binary.debug)
            split_dwarf_keep(&finder->store, module, file->elf);
    }
    if (!binary.debug && binary.code)
        try_mini_debug_info(&binary);
    return binary;
}

void binary_close(struct binary *binary)
{
    FOR_EACH (file, &binary->files)
        elf_file_close(*file);
    array_free(&binary->files);
}

void binary_finder_free(struct binary_finder *finder)
{
    store_close(&finder->store);
    array_free(&finder->catalogue);
    arena_free(&finder->texts);
}
