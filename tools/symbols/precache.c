#include "symbols/precache.h"

#include <sys/stat.h>

#include "symbols/binary.h"
#include "symbols/elf/libraries.h"

/* As a profile will describe it. */
static struct module module_of(const char *path, struct elf_file file, const struct phrase *id)
{
    struct module module = {.path = path, .build_id = id->text};
    struct stat status;

    if (!*id->text && fstat(file.descriptor, &status) == 0) {
        module.file_size = (uint64_t)status.st_size;
        module.checksum = elf_file_checksum(file);
    }
    return module;
}

static void keep_binary(struct binary_finder *finder, const char *path, struct elf_file file)
{
    const struct phrase id = elf_build_id(file.elf);
    const struct module module = module_of(path, file, &id);

    /* Looking for debug files can mean reading them, so that is done once. */
    if (cache_has(&finder->cache, &module, file)) {
        cache_keep(&finder->cache, &module, file);
    } else if (finder->cache.folder) {
        struct binary binary = binary_open(finder, &module);
        binary_close(&binary);
    }
}

void precache_program(const char *path)
{
    struct binary_finder finder = {.options = &(struct symbol_options){.may_download = false}};
    struct libraries libraries = {0};

    for (libraries_start(&libraries, path); libraries_next(&libraries);)
        keep_binary(&finder, libraries.path, libraries.file);
    libraries_free(&libraries);
    binary_finder_free(&finder);
}

void precache_open_file(const char *path, struct elf_file file)
{
    const struct phrase id = elf_build_id(file.elf);
    const struct module module = module_of(path, file, &id);
    struct build_id_cache cache = {0};

    cache_keep(&cache, &module, file);
    cache_close(&cache);
}
