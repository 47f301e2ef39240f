/* The files that the watched processes have mapped. Each is kept for as long as one of them has it,
 * since it may be deleted or lie in a mount namespace that ends. All zeros is an empty set. */
#ifndef ATTACH_BINARIES_H
#define ATTACH_BINARIES_H

#include "attach/perf/event.h"
#include "attach/stacks/file_module.h"
#include "base/table.h"
#include "format/records.h"
#include "symbols/elf/go_table.h"

struct binaries {
    TABLE(struct known_file) files; /* a module's id is its place here, plus 1 */
    struct arena texts;
    const char *missed; /* the first that could not be opened, or NULL */
    uint64_t bytes_in_memory;
    pid_t storer; /* the child that is copying some to the build-id cache, or 0 */
};

/* Gives NULL for memory that is no binary's, or if the file cannot be had. `ancestor` is a process
 * that may still see the same files when this one is gone. */
const struct file_module *binaries_find(struct binaries *binaries, const struct event *mapping,
                                        uint32_t ancestor);

/* Also counts it as used. */
struct module_record binaries_describe(struct binaries *binaries, uint32_t id);

/* For any module of a frame. Gives NULL unless it is Go. */
const struct go_table *binaries_go_table(const struct binaries *binaries, uint32_t id);

/* Releases those that have not been noted since the last call. Those that were used go to the
 * build-id cache, in the background. */
void binaries_note_mapped(struct binaries *binaries, const struct file_module *binary);
void binaries_release_unmapped(struct binaries *binaries);

/* Returns once all that were used are in the build-id cache. */
void binaries_store(struct binaries *binaries);

/* Does that, and frees all. */
void binaries_finish(struct binaries *binaries);

#endif
