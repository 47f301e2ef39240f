#include "symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/input.h"
#include "settings/duration.h"
#include "symbols/debuginfod.h"

void binary_note_flaw(struct binary *binary, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!binary->flaw && vasprintf(&binary->flaw, format, arguments) < 0)
        binary->flaw = NULL;
    va_end(arguments);
}

static void note_file(struct binary *binary, struct elf_file file, const char *flaw)
{
    char *path = elf_file_path(file);

    binary_note_flaw(binary, "%s %s", path ? path : "a file of it", flaw);
    free(path);
}

static bool is_same_build(struct elf_file file, const struct module *module)
{
    struct stat status;

    if (*module->build_id)
        return strcmp(elf_build_id(file.elf).text, module->build_id) == 0;
    return module->file_size == 0 ||
           (fstat(file.descriptor, &status) == 0 && (uint64_t)status.st_size == module->file_size &&
            (module->checksum ? elf_file_checksum(file) == module->checksum
                              : (uint64_t)status.st_mtime == module->modified_s));
}

/* A profile with no checksum has a binary's date only to the second, and a rebuild can come within
 * it. */
static bool is_later_build(struct elf_file file, const struct module *module, uint64_t end_ns)
{
    struct stat status;

    return !*module->build_id && !module->checksum && module->modified_s == end_ns / NS_PER_S &&
           file.elf && fstat(file.descriptor, &status) == 0 &&
           (uint64_t)status.st_mtim.tv_nsec > end_ns % NS_PER_S;
}

static void keep(struct binary *binary, struct elf_file file)
{
    GElf_Shdr header;

    if (!file.elf)
        return;
    if (elf_is_truncated(file.elf))
        note_file(binary, file, "is truncated");
    array_push(&binary->files, file);
    input_note(file.descriptor, INPUT_BINARY);
    if (!binary->code && (elf_section(file.elf, ".text", &header) || !elf_nextscn(file.elf, NULL)))
        binary->code = file.elf;
    if (!binary->debug && (elf_section(file.elf, ".debug_info", &header) ||
                           elf_section(file.elf, ".zdebug_info", &header))) {
        binary->debug = file.elf;
        binary->split.debug = file;
    }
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
    const struct elf_file file = is_vdso ? elf_own_vdso() : elf_file_open(module->path);

    if (is_vdso)
        binary->problem = phrase_of("belongs to another kernel");
    else if (text_starts_with(module->path, "/memfd:"))
        binary->problem = phrase_of("was loaded from memory, and has no file");
    else if (!file.elf && errno == ENOENT)
        binary->problem = phrase_of("is missing");
    else if (!file.elf)
        binary->problem = phrase_of("cannot be read (%s)", strerror(errno));
    else
        binary->problem = phrase_of("was rebuilt after this profile was taken (%s differs)",
                                    *module->build_id  ? "build id"
                                    : module->checksum ? "checksum"
                                                       : "size or date");
    if (is_later_build(file, module, finder->end_ns))
        elf_file_close(file);
    else
        keep_if_same(binary, file, module);
}

/* The files are known by their contents, so their names and the folders' layout do not matter. */
static void try_users_folders(struct binary *binary, struct binary_finder *finder,
                              const struct module *module)
{
    catalogue_fill(&finder->catalogue, &finder->options->folders);
    FOR_EACH (file, &finder->catalogue.files) {
        const bool has_identity = *module->build_id || module->file_size;
        if (has_identity && strcmp(file->build_id, module->build_id) == 0)
            keep_if_same(binary, elf_file_open(file->path), module);
    }
}

static bool is_linked(struct elf_file file, const struct module *module, GElf_Word crc)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(file.elf, &size);

    return bytes && (*module->build_id ? is_same_build(file, module)
                                       : crc32_z(0, (const Bytef *)bytes, size) == crc);
}

static void keep_if_linked(struct binary *binary, struct elf_file file, const struct module *module,
                           GElf_Word crc)
{
    const bool is_wanted = file.elf && !binary->debug;

    if (is_wanted && is_linked(file, module, crc)) {
        keep(binary, file);
        return;
    }
    /* A link may have the binary's own name, and mean a file in another folder. */
    if (is_wanted && !is_same_build(file, module))
        note_file(binary, file, "is the debug file of another build");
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
    keep_if_linked(binary, elf_file_open_at("%.*s%s", folder, path, name), module, crc);
    keep_if_linked(binary, elf_file_open_at("%.*s.debug/%s", folder, path, name), module, crc);
    keep_if_linked(binary, elf_file_open_at(SYSTEM_DEBUG_FOLDER "%.*s%s", folder, path, name),
                   module, crc);
    FOR_EACH (other, &finder->options->folders)
        keep_if_linked(binary, elf_file_open_at("%s/%s", *other, name), module, crc);
}

static bool has_file_like(const struct binary *binary, struct elf_file file)
{
    FOR_EACH (held, &binary->files) {
        if (lseek(held->descriptor, 0, SEEK_END) == lseek(file.descriptor, 0, SEEK_END))
            return true;
    }
    return false;
}

static void try_cache(struct binary *binary, struct binary_finder *finder,
                      const struct module *module)
{
    elf_file_array copies = cache_files(&finder->cache, module);
    GElf_Word crc = 0;

    FOR_EACH (copy, &copies) {
        const bool is_new = !has_file_like(binary, *copy);
        const bool is_same =
            is_same_build(*copy, module) && !is_later_build(*copy, module, finder->end_ns);
        if (is_new && (is_same || (binary->code && !binary->debug &&
                                   dwelf_elf_gnu_debuglink(binary->code, &crc) &&
                                   is_linked(*copy, module, crc))))
            keep(binary, *copy);
        else
            elf_file_close(*copy);
    }
    array_free(&copies);
}

static void try_mini_debug_info(struct binary *binary)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(elf_section(binary->code, ".gnu_debugdata", &header), NULL);

    if (!data)
        return;
    const struct elf_file file = elf_file_of_bytes((struct bytes){data->d_buf, data->d_size});
    if (!file.elf)
        binary_note_flaw(binary, ".gnu_debugdata is not an ELF file that xz has compressed");
    keep(binary, file);
}

static void try_system_folder(struct binary *binary, const struct module *module)
{
    const char *id = module->build_id;

    if (strlen(id) > 2)
        keep_if_same(binary,
                     elf_file_open_at(SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2),
                     module);
}

/* The link is a path and then a build id, so the file is looked for as a module's would be. */
static void find_shared_part(struct binary *binary, struct binary_finder *finder)
{
    const struct shared_link link = elf_shared_link(binary->debug);
    const struct module module = {.path = link.path, .build_id = link.build_id.text};
    struct binary found = {0};

    if (!link.path)
        return;
    keep_if_same(&found, elf_file_open_beside(binary->split.debug, link.path), &module);
    if (found.files.count == 0)
        try_users_folders(&found, finder, &module);
    if (found.files.count == 0)
        try_system_folder(&found, &module);
    if (found.files.count == 0)
        try_cache(&found, finder, &module);
    if (found.files.count == 0 && finder->options->may_download)
        keep_if_same(&found, debuginfod_fetch("debuginfo", module.build_id), &module);
    if (found.files.count == 0 || found.flaw) {
        binary_note_flaw(
            binary,
            "its shared debug file (dwz), %s, is %s. Point --symbols at a folder that holds it",
            link.path, found.flaw ? "truncated" : "missing or of another build");
    } else {
        binary->shared = found.files.items[--found.files.count];
        cache_keep(&finder->cache, &module, binary->shared);
    }
    binary_close(&found);
}

struct binary binary_open(struct binary_finder *finder, const struct module *module)
{
    const char *id = module->build_id;
    const bool may_download = *id && finder->options->may_download;
    struct binary binary = {
        .split = {.module = module, .cache = &finder->cache, .catalogue = &finder->catalogue}};
    GElf_Shdr header;

    try_own_path(&binary, finder, module);
    if (!binary.code || !binary.debug)
        try_users_folders(&binary, finder, module);
    if (!binary.debug)
        try_system_folder(&binary, module);
    if (!binary.code)
        try_cache(&binary, finder, module);
    if (!binary.code && may_download)
        keep_if_same(&binary, debuginfod_fetch("executable", id), module);
    if (!binary.debug && binary.code)
        try_debug_link(&binary, finder, module);
    if (!binary.debug && binary.code)
        try_cache(&binary, finder, module);
    if (!binary.debug && may_download)
        keep_if_same(&binary, debuginfod_fetch("debuginfo", id), module);
    FOR_EACH (file, &binary.files) {
        if (cache_keep(&finder->cache, module, *file) && file->elf == binary.debug)
            split_dwarf_keep(&binary.split);
    }
    if (binary.debug) {
        /* The files that would not do no longer matter. */
        free(binary.flaw);
        binary.flaw = NULL;
        find_shared_part(&binary, finder);
    } else if (binary.code) {
        try_mini_debug_info(&binary);
    }
    if (elf_section(binary.debug, ".debug_addr", &header))
        catalogue_fill(&finder->catalogue, &finder->options->folders);
    return binary;
}

void binary_close(struct binary *binary)
{
    elf_files_close(&binary->files);
    elf_file_close(binary->shared);
    free(binary->flaw);
}

void binary_finder_free(struct binary_finder *finder)
{
    cache_close(&finder->cache);
    catalogue_free(&finder->catalogue);
}
