#include "attach/stacks/binaries.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/stacks/rebuilt_binary.h"
#include "format/sink.h"
#include "settings/duration.h"
#include "symbols/precache.h"

#define DELETED " (deleted)"

enum { MOST_BYTES_IN_MEMORY = 128 << 20 };

struct known_file {
    uint64_t device, inode, size, modified_s, modified_ns;
    const char *path; /* by which a reader on this machine is likeliest to find it */
    struct elf_file file;
    struct file_module *binary; /* NULL if it is no binary, or has been released */
    struct go_table go;
    bool is_in_memory, is_mapped, is_released;
    bool is_used, is_stored;
    uint64_t checksum; /* 0 until it is needed */
};

static struct known_file identity_of(const struct stat *status)
{
    return (struct known_file){.device = status->st_dev,
                               .inode = status->st_ino,
                               .size = (uint64_t)status->st_size,
                               .modified_s = (uint64_t)status->st_mtim.tv_sec,
                               .modified_ns = (uint64_t)status->st_mtim.tv_nsec};
}

static struct bytes contents_of(struct elf_file file)
{
    size_t size = 0;
    const char *data = elf_rawfile(file.elf, &size);

    return data ? (struct bytes){data, size} : (struct bytes){"", 0};
}

static bool is_on_root(const struct known_file *known)
{
    struct stat root;

    return stat("/", &root) == 0 && root.st_dev == known->device;
}

/* An open file keeps its disk from being unmounted, which a script may do as soon as the program
 * on it has ended: sooner than we hear of that. */
static void move_to_memory(struct binaries *binaries, struct known_file *known)
{
    const struct timespec modified = {(time_t)known->modified_s, (long)known->modified_ns};

    if (!known->size || is_on_root(known) ||
        binaries->bytes_in_memory + known->size > MOST_BYTES_IN_MEMORY)
        return;
    const struct elf_file copy = elf_file_of_bytes(contents_of(known->file));
    if (!copy.elf)
        return;
    futimens(copy.descriptor, (struct timespec[]){modified, modified});
    elf_file_close(known->file);
    known->file = copy;
    known->is_in_memory = true;
    binaries->bytes_in_memory += known->size;
}

static void release(struct binaries *binaries, struct known_file *known)
{
    free(known->binary);
    elf_file_close(known->file);
    binaries->bytes_in_memory -= known->is_in_memory ? known->size : 0;
    known->binary = NULL;
    known->file.elf = NULL;
    known->is_in_memory = false;
}

/* One that was released comes back with the id that it had. */
static struct known_file *add(struct binaries *binaries, struct known_file identity,
                              struct elf_file file, const char *path)
{
    const uint32_t place = table_intern(&binaries->files, &identity, modified_ns);
    struct known_file *known = &binaries->files.items[place];

    if (!known->path)
        known->path = arena_copy(&binaries->texts, path, strlen(path));
    known->file = file;
    known->is_released = false;
    if (file.elf && place + 1 < MODULE_MANAGED) {
        move_to_memory(binaries, known);
        known->binary = file_module_new(contents_of(known->file), place + 1);
    }
    if (known->binary) {
        struct dynamic dynamic = dynamic_of(known->file.elf);
        known->go = go_table_of(&dynamic);
        dynamic_free(&dynamic);
    } else {
        release(binaries, known);
    }
    return known;
}

static struct known_file *look_up(struct binaries *binaries, const struct known_file *identity)
{
    const uint32_t id = table_find(&binaries->files, identity, modified_ns);

    return id == NOT_FOUND || binaries->files.items[id].is_released ? NULL
                                                                    : &binaries->files.items[id];
}

/* Every 64-bit process has the same one. */
static struct known_file *find_vdso(struct binaries *binaries)
{
    struct known_file *known = look_up(binaries, &(struct known_file){0});

    return known ? known : add(binaries, (struct known_file){0}, elf_own_vdso(), VDSO_PATH);
}

/* An overlay or a subvolume gives a mapping another device than stat does, so only the inode tells.
 * On some kernels an overlay can give another inode too. Its file is then the one if it was there,
 * unchanged, at the time. */
static bool is_mapped_file(const char *path, const struct stat *status, const struct event *event)
{
    const uint64_t changed_ns =
        (uint64_t)status->st_ctim.tv_sec * NS_PER_S + (uint64_t)status->st_ctim.tv_nsec;
    struct statfs system;

    return status->st_ino == event->mapping.inode ||
           (!text_ends_with(event->mapping.path, DELETED) && changed_ns <= event->time_ns &&
            !text_ends_with(path, "/exe") && statfs(path, &system) == 0 &&
            system.f_type == OVERLAYFS_SUPER_MAGIC);
}

static struct known_file *try_path(struct binaries *binaries, const char *path, const char *name,
                                   const struct event *event)
{
    struct stat status, here;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !is_mapped_file(path, &status, event))
        return NULL;
    struct known_file identity = identity_of(&status), *known = look_up(binaries, &identity);
    if (known)
        return known;
    const bool is_here =
        stat(name, &here) == 0 && here.st_ino == status.st_ino && here.st_dev == status.st_dev;
    const struct elf_file file = elf_file_open(path);
    if (!file.elf && errno != ENOEXEC)
        return NULL;
    return add(binaries, identity, file, is_here || !text_ends_with(path, name) ? name : path);
}

static struct known_file *find_file(struct binaries *binaries, const struct event *event,
                                    const char *name, uint32_t ancestor)
{
    const struct mapped_file *mapping = &event->mapping;
    const struct phrase roots[] = {
        phrase_of("/proc/%u/root", event->tid), phrase_of("/proc/%u/root", ancestor), {""}};
    const struct phrase handles[] = {phrase_of("/proc/%u/exe", event->tid),
                                     phrase_of("/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
                                               event->pid, mapping->start,
                                               mapping->start + mapping->size)};
    struct known_file *known = NULL;
    char path[sizeof *roots + PATH_MAX];

    for (size_t i = 0; i < LENGTH(roots) && !known; i++) {
        snprintf(path, sizeof path, "%s%s", roots[i].text, name);
        known = try_path(binaries, path, name, event);
    }
    for (size_t i = 0; i < LENGTH(handles) && !known; i++)
        known = try_path(binaries, handles[i].text, name, event);
    return known;
}

/* An upgrade has removed the file, which only root can still open. What was loaded is enough to
 * walk through it, and has its build id, but is no copy to keep. */
static struct known_file *find_in_memory(struct binaries *binaries, const struct event *event,
                                         const char *name)
{
    const struct known_file identity = {
        .device = UINT64_MAX, .inode = event->mapping.inode, .modified_s = event->mapping.size};
    struct known_file *known = look_up(binaries, &identity);

    if (known)
        return known;
    const struct bytes contents = rebuilt_binary(event->tid, &event->mapping);
    const struct elf_file file = contents.size ? elf_file_of_bytes(contents) : (struct elf_file){0};
    free((void *)contents.data);
    if (!file.elf)
        return NULL;
    known = add(binaries, identity, file, name);
    known->is_stored = true;
    return known;
}

const struct file_module *binaries_find(struct binaries *binaries, const struct event *mapping,
                                        uint32_t ancestor)
{
    const char *path = mapping->mapping.path;

    if (strcmp(path, VDSO_PATH) == 0)
        return find_vdso(binaries)->binary;
    if (mapping->mapping.inode == 0)
        return NULL;

    char *name =
        copy_of(path, strlen(path) - (text_ends_with(path, DELETED) ? strlen(DELETED) : 0));
    const struct known_file *known = find_file(binaries, mapping, name, ancestor);
    /* A JIT's memory is often such a file. */
    const bool is_memory = text_starts_with(name, "/memfd:") || text_starts_with(name, "/dev/");
    if (!known && !is_memory)
        known = find_in_memory(binaries, mapping, name);
    if (!known && !is_memory && !binaries->missed)
        binaries->missed = arena_copy(&binaries->texts, name, strlen(name));
    free(name);
    return known ? known->binary : NULL;
}

struct module_record binaries_describe(struct binaries *binaries, uint32_t id)
{
    struct known_file *known = &binaries->files.items[id - 1];
    struct module_record record = {.id = id, .path = bytes_of_text(known->path)};
    const ssize_t size = dwelf_elf_gnu_build_id(known->file.elf, &record.build_id.data);

    known->is_used = true;
    if (size > 0) {
        record.build_id.size = (size_t)size;
    } else {
        record.file_size = known->size;
        record.checksum =
            known->checksum ? known->checksum : (known->checksum = elf_file_checksum(known->file));
    }
    return record;
}

const struct go_table *binaries_go_table(const struct binaries *binaries, uint32_t id)
{
    const struct go_table *table =
        id - 1 < binaries->files.count ? &binaries->files.items[id - 1].go : NULL;

    return table && table->count > 0 ? table : NULL;
}

static bool is_unchanged(const struct known_file *known)
{
    struct stat status;

    return fstat(known->file.descriptor, &status) == 0 &&
           identity_of(&status).modified_s == known->modified_s &&
           identity_of(&status).modified_ns == known->modified_ns;
}

static bool awaits_store(const struct known_file *known)
{
    return known->binary && known->is_used && !known->is_stored;
}

static void store_used(struct binaries *binaries)
{
    FOR_EACH (known, &binaries->files) {
        if (awaits_store(known) && is_unchanged(known))
            precache_open_file(known->path, known->file);
    }
}

/* In a child, since the rings would overflow while a large file is copied. */
static void start_storing(struct binaries *binaries)
{
    bool has_work = false;

    if (binaries->storer && waitpid(binaries->storer, NULL, WNOHANG) == 0)
        return;
    FOR_EACH (known, &binaries->files)
        has_work |= awaits_store(known);
    const pid_t storer = has_work ? fork() : -1;
    if (storer <= 0)
        store_used(binaries);
    if (storer == 0)
        _exit(0);
    binaries->storer = storer > 0 ? storer : 0;
    FOR_EACH (known, &binaries->files)
        known->is_stored |= awaits_store(known);
}

void binaries_note_mapped(struct binaries *binaries, const struct file_module *binary)
{
    binaries->files.items[binary->module.id - 1].is_mapped = true;
}

void binaries_release_unmapped(struct binaries *binaries)
{
    start_storing(binaries);
    FOR_EACH (known, &binaries->files) {
        if (known->binary && !known->is_mapped && !awaits_store(known)) {
            release(binaries, known);
            known->is_released = true;
        }
        known->is_mapped = false;
    }
}

void binaries_store(struct binaries *binaries)
{
    if (binaries->storer)
        waitpid(binaries->storer, NULL, 0);
    binaries->storer = 0;
    store_used(binaries);
}

void binaries_finish(struct binaries *binaries)
{
    binaries_store(binaries);
    FOR_EACH (known, &binaries->files)
        release(binaries, known);
    table_free(&binaries->files);
    arena_free(&binaries->texts);
}
