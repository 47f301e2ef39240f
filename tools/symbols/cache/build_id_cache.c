#include "symbols/cache/build_id_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "symbols/cache/limit.h"

#define DRAFTS ".drafts"

enum { LONGEST_BUILD_ID = 128, PRIVATE_FOLDER = 0700 };

struct path {
    char text[PATH_MAX];
};

/* Empty if it would be too long. */
static struct path path_in(const char *folder, const char *name)
{
    struct path path;

    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

/* Under sudo, HOME may be a user's, who could not use a cache that root had made there. */
static bool may_hold_cache(const char *folder)
{
    struct stat status;

    return folder && *folder == '/' &&
           (geteuid() != 0 || stat(folder, &status) != 0 || status.st_uid == 0);
}

static struct path chosen_folder(void)
{
    const char *named = getenv("SAMPLER_STORE"), *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");

    if (named && *named)
        return strcasecmp(named, "off") == 0 ? (struct path){""} : path_in(named, "");
    if (may_hold_cache(cache))
        return path_in(cache, "sampler/");
    return may_hold_cache(home) ? path_in(home, ".cache/sampler/") : (struct path){""};
}

/* SAMPLER_STORE may name a folder that is shared, or has other things in it. So each user has one
 * inside it, and nothing outside that is believed or removed. It is held open and named by its
 * descriptor, since others may be able to put a link in its place. */
static void open_own_folder(struct build_id_cache *cache)
{
    const struct phrase own = phrase_of("user-%u", geteuid());
    const int chosen = file_make_folder(chosen_folder().text, PRIVATE_FOLDER);
    struct stat status;

    if (chosen < 0)
        return;
    mkdirat(chosen, own.text, PRIVATE_FOLDER);
    cache->descriptor = openat(chosen, own.text, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    close(chosen);

    const struct phrase name = phrase_of("/proc/self/fd/%d/.", cache->descriptor);
    if (stat(name.text, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        cache->folder = copy_of(name.text, strlen(name.text));
    else if (cache->descriptor >= 0)
        close(cache->descriptor);
}

/* Copies are made in this folder, under a shared lock. So whoever gets the lock alone finds only
 * those that were interrupted. Gives a descriptor that holds the lock, or -1. */
static int lock_drafts(const struct build_id_cache *cache, int operation)
{
    const int drafts =
        open(path_in(cache->folder, DRAFTS).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (drafts < 0 || flock(drafts, operation) == 0 || errno != EWOULDBLOCK)
        return drafts;
    close(drafts);
    return -1;
}

static void clear_drafts(const struct build_id_cache *cache)
{
    const int lock = lock_drafts(cache, LOCK_EX | LOCK_NB);

    if (lock < 0)
        return;
    cache_empty_folder(path_in(cache->folder, DRAFTS).text);
    close(lock);
}

/* Empty if there is no cache, or nothing to know the module by. */
static struct path folder_of(struct build_id_cache *cache, const struct module *module)
{
    const char *id = module->build_id;

    if (!cache->was_opened) {
        open_own_folder(cache);
        if (cache->folder)
            clear_drafts(cache);
    }
    cache->was_opened = true;

    /* The id comes from a profile, and might be any text. */
    if (cache->folder && *id && !id[strspn(id, "0123456789abcdef")] &&
        strlen(id) <= LONGEST_BUILD_ID)
        return path_in(cache->folder, id);
    if (!cache->folder || *id || module->file_size == 0)
        return (struct path){""};
    if (module->checksum)
        return path_in(cache->folder,
                       phrase_of("%" PRIx64 "-%" PRIu64, module->checksum, module->file_size).text);
    const uLong path = crc32_z(0, (const Bytef *)module->path, strlen(module->path));
    return path_in(
        cache->folder,
        phrase_of("%08lx-%" PRIu64 "-%" PRIu64, path, module->file_size, module->modified_s).text);
}

/* The size tells a binary from its stripped self and its debug file, and shows a copy that is cut
 * short. Known only by their date, two builds of one second share a folder, and their dates order
 * them. */
static struct path copy_in(const char *folder, const struct module *module,
                           const struct stat *original)
{
    const intmax_t size = original->st_size;

    return path_in(folder, *module->build_id || module->checksum
                               ? phrase_of("%jd", size).text
                               : phrase_of("%09ld-%jd", original->st_mtim.tv_nsec, size).text);
}

static struct elf_file open_copy(const char *path, const struct module *module)
{
    const char *name = text_base_name(path), *dash = strchr(name, '-');
    const struct elf_file file = elf_file_open(path);
    struct stat status;

    if (file.elf && fstat(file.descriptor, &status) == 0 &&
        strcmp(dash ? dash + 1 : name, phrase_of("%jd", (intmax_t)status.st_size).text) == 0 &&
        strcmp(elf_build_id(file.elf).text, module->build_id) == 0)
        return file;
    elf_file_close(file);
    return (struct elf_file){0};
}

bool cache_has(struct build_id_cache *cache, const struct module *module, struct elf_file file)
{
    const struct path folder = folder_of(cache, module);
    struct stat status;

    if (!*folder.text || fstat(file.descriptor, &status) != 0)
        return false;
    const struct elf_file copy = open_copy(copy_in(folder.text, module, &status).text, module);
    elf_file_close(copy);
    return copy.elf != NULL;
}

/* A copy and not a link, since `cp` and some linkers rewrite a file in place. */
static bool copy_contents(int to, int from, const struct stat *before)
{
    struct stat after;

    for (off_t done = 0; done < before->st_size;) {
        if (sendfile(to, from, &done, (size_t)(before->st_size - done)) <= 0)
            return false;
    }
    return fstat(from, &after) == 0 && after.st_size == before->st_size &&
           memcmp(&after.st_mtim, &before->st_mtim, sizeof after.st_mtim) == 0 &&
           futimens(to, (struct timespec[]){{.tv_nsec = UTIME_NOW}, before->st_mtim}) == 0;
}

static bool move_into_place(const char *draft, struct path path)
{
    struct path parent = path;
    const int made = file_make_folder(dirname(parent.text), PRIVATE_FOLDER);

    return made >= 0 && close(made) == 0 && rename(draft, path.text) == 0;
}

/* Others see the whole copy or none. */
static bool add_copy(struct build_id_cache *cache, struct path path, int original,
                     const struct stat *status)
{
    struct path draft = path_in(cache->folder, DRAFTS "/.XXXXXX");
    const uint64_t size = (uint64_t)status->st_size;

    if (!*path.text || !cache_has_room(cache->folder, cache->bytes_added, size))
        return false;
    mkdir(path_in(cache->folder, DRAFTS).text, PRIVATE_FOLDER);
    const int lock = lock_drafts(cache, LOCK_SH);
    if (lock < 0)
        return false;
    const int copy = mkostemp(draft.text, O_CLOEXEC);
    const bool is_copied = copy >= 0 && copy_contents(copy, original, status);
    const bool is_added =
        copy >= 0 && close(copy) == 0 && is_copied && move_into_place(draft.text, path);
    if (!is_added)
        unlink(draft.text);
    close(lock);
    cache->bytes_added += is_added ? size : 0;
    return is_added;
}

bool cache_keep(struct build_id_cache *cache, const struct module *module, struct elf_file file)
{
    const struct path folder = folder_of(cache, module);
    struct stat status;

    if (!*folder.text)
        return false;
    utimensat(AT_FDCWD, folder.text, NULL, 0);
    return !cache_has(cache, module, file) && fstat(file.descriptor, &status) == 0 &&
           add_copy(cache, copy_in(folder.text, module, &status), file.descriptor, &status);
}

void cache_keep_beside(struct build_id_cache *cache, const struct module *module,
                       struct elf_file file, const char *name)
{
    const struct path folder = folder_of(cache, module);
    struct stat status;

    if (*folder.text && fstat(file.descriptor, &status) == 0)
        add_copy(cache, path_in(folder.text, name), file.descriptor, &status);
}

struct elf_file cache_open_beside(struct build_id_cache *cache, const struct module *module,
                                  const char *name)
{
    const struct path folder = folder_of(cache, module);

    return *folder.text ? elf_file_open(path_in(folder.text, name).text) : (struct elf_file){0};
}

elf_file_array cache_files(struct build_id_cache *cache, const struct module *module)
{
    const struct path folder = folder_of(cache, module);
    elf_file_array files = {0};
    struct dirent **entries = NULL;

    for (int i = scandir(folder.text, &entries, NULL, alphasort) - 1; i >= 0; i--) {
        const struct elf_file file =
            open_copy(path_in(folder.text, entries[i]->d_name).text, module);
        if (file.elf)
            array_push(&files, file);
        free(entries[i]);
    }
    free(entries);
    return files;
}

void cache_close(struct build_id_cache *cache)
{
    if (cache->bytes_added > 0)
        cache_trim(cache->folder);
    if (cache->folder)
        close(cache->descriptor);
    free(cache->folder);
    *cache = (struct build_id_cache){0};
}
