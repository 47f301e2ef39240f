#include "signal/unwind/modules/module_identity.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "format/checksum.h"
#include "signal/base/descriptor.h"
#include "signal/base/intern.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/state/module_files.h"
#include "signal/unwind/modules/exports.h"
#include "signal/unwind/modules/module_notes.h"

/* Names of this size are kept for any plug-in: they cost a profile a few kilobytes. */
enum { FEW_NAME_BYTES = 16 << 10 };

enum link { LINK_UNREADABLE, LINK_READ, LINK_DELETED };

static enum link read_link(const char *link, struct sink *path)
{
    static const char gone[] = " (deleted)";
    const long size = sys(readlinkat, AT_FDCWD, link, path->data, path->capacity);

    path->size = size > 0 ? (size_t)size : 0;
    if (path->size <= strlen(gone) ||
        memcmp(path->data + path->size - strlen(gone), gone, strlen(gone)) != 0)
        return size > 0 ? LINK_READ : LINK_UNREADABLE;
    path->size -= strlen(gone);
    return LINK_DELETED;
}

/* The loader keeps a relative name as it was given, and the program may have changed folder since.
 * The kernel knows the file by the exact range of its first mapping. */
static enum link ask_kernel_for_path(const struct module *module, struct sink *path)
{
    const struct segment first = module_segment_at(module, module->start);
    char buffer[64];
    struct sink link = TEXT_IN(buffer);

    text_add(&link, "/proc/self/map_files/");
    text_add_number(&link, module->start, 16, 0);
    text_add(&link, "-");
    text_add_number(&link, page_end(module->start + first.size), 16, 0);
    return read_link(text_finish(&link), path);
}

static void guess_path(const char *name, struct sink *path)
{
    const long size = name[0] == '/' ? 0 : sys(getcwd, path->data, path->capacity);

    if (size > 0) {
        path->size = (size_t)size - 1;
        text_add(path, "/");
    }
    text_add(path, name);
}

/* With no interpreter, the loader was run as a command, and is what /proc/self/exe names. */
static void find_program_path(const struct module *module, struct sink *path)
{
    const bool has_interpreter = getauxval(AT_BASE) != 0;

    if (!(has_interpreter ? read_link("/proc/self/exe", path) : ask_kernel_for_path(module, path)))
        guess_path(has_interpreter ? (const char *)getauxval(AT_EXECFN) : program_invocation_name,
                   path);
}

static bool is_in(const char *path, const char *folder)
{
    return strnlen(path, strlen(folder)) == strlen(folder) &&
           memcmp(path, folder, strlen(folder)) == 0;
}

static void find_path(const struct module *module, const char *name, struct sink *path)
{
    if (module->start == getauxval(AT_SYSINFO_EHDR))
        text_add(path, "[vdso]");
    else if (name[0] == '\0')
        find_program_path(module, path);
    else if (name[0] == '/' && !is_in(name, "/proc/") && !is_in(name, "/dev/fd/"))
        text_add(path, name);
    else if (!ask_kernel_for_path(module, path))
        guess_path(name, path);
}

/* A library that is unpacked to one of these is mostly deleted before its profile is read. */
static bool is_temporary(const char *path)
{
    return is_in(path, "/tmp/") || is_in(path, "/var/tmp/") || is_in(path, "/dev/shm/") ||
           is_in(path, "/run/");
}

static ssize_t read_at(int file, void *buffer, size_t size, off_t offset)
{
    return sys(pread64, file, buffer, size, offset);
}

struct checksum_job {
    struct module_file *file;
    struct checksum_reader reader;
};

static void take_checksum(void *argument)
{
    struct checksum_job *job = argument;

    job->reader.file =
        (int)sys(openat, AT_FDCWD, job->file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (job->reader.file < 0)
        return;
    job->file->checksum = checksum_of_binary(&job->reader);
    sys(close, job->reader.file);
}

/* Not inlined, since few binaries need its large frame. */
static NOT_INLINED void identify_by_contents(struct module_file *file, bool is_deleted)
{
    struct checksum_job job = {file, {.pread = read_at}};
    struct stat status = {0};

    if (is_deleted) {
        /* No binary has this size. The date tells apart those that had one path in turn. */
        file->file_size = 1;
        file->modified_s = (uint32_t)intern_hash(0, file->exports);
    } else if (sys(newfstatat, AT_FDCWD, file->path, &status, 0) == 0) {
        file->file_size = job.reader.file_size = (uint64_t)status.st_size;
        descriptor_run_privately(take_checksum, &job);
        file->modified_s = file->checksum ? 0 : (uint64_t)status.st_mtime;
    }
}

static uint64_t fingerprint_of(const struct module *module, const char *name)
{
    const struct bytes build_id = module_build_id(module);
    const struct bytes layout = {module->segments, module->segment_count * sizeof(ElfW(Phdr))};

    return intern_hash(intern_hash(0, bytes_of_text(name)), build_id.size ? build_id : layout);
}

uint32_t module_known_id(const struct module *module, const char *name)
{
    return module_files_find(fingerprint_of(module, name));
}

/* Not inlined, so that its large frame is touched only by the thread that meets a module first. */
NOT_INLINED uint32_t module_new_id(const struct module *module, const char *name, bool is_plugin)
{
    const struct bytes build_id = module_build_id(module);
    struct module_file file = {.bias = module->bias, .build_id_size = build_id.size};
    struct sink path = TEXT_IN(file.path);
    const bool is_deleted = ask_kernel_for_path(module, &path) == LINK_DELETED;

    memcpy(file.build_id, build_id.data, build_id.size);
    path = TEXT_IN(file.path);
    find_path(module, name, &path);
    text_finish(&path);
    if (is_deleted || is_plugin)
        file.exports = module_keep_exports(
            module, is_deleted || is_temporary(file.path) ? SIZE_MAX : FEW_NAME_BYTES);
    if (build_id.size == 0)
        identify_by_contents(&file, is_deleted);
    return module_files_add(fingerprint_of(module, name), &file);
}
