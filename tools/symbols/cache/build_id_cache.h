/* The build-id cache: a folder for each build, with a copy of each of its files. Any number of
 * processes may use it at once. Nothing here fails or complains: what cannot be kept is not kept.
 * docs/symbols.md has the layout and the limits. */
#ifndef SYMBOLS_CACHE_BUILD_ID_CACHE_H
#define SYMBOLS_CACHE_BUILD_ID_CACHE_H

#include "model/profile.h"
#include "symbols/elf/elf_file.h"

/* All zeros is one that will be opened when it is first needed. */
struct build_id_cache {
    bool was_opened;
    uint64_t bytes_added;
    char *folder;   /* the user's own, or NULL if there is no cache */
    int descriptor; /* which that name leads through */
};

/* Whether a whole copy of this file of the module is there. */
bool cache_has(struct build_id_cache *cache, const struct module *module, struct elf_file file);

/* Copies the file unless it is there, and counts the module's build as used just now. Returns
 * whether it made a copy. */
bool cache_keep(struct build_id_cache *cache, const struct module *module, struct elf_file file);

/* Copies a file that has no build id to beside the module's copies, and opens it from there. */
void cache_keep_beside(struct build_id_cache *cache, const struct module *module,
                       struct elf_file file, const char *name);
struct elf_file cache_open_beside(struct build_id_cache *cache, const struct module *module,
                                  const char *name);

/* Opens the whole copies that are filed under the module, the last built first. The caller checks
 * that they are what it wants, closes them and frees the array. */
elf_file_array cache_files(struct build_id_cache *cache, const struct module *module);

/* Brings it back within its limit. */
void cache_close(struct build_id_cache *cache);

#endif
