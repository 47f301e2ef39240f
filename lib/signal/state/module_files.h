/* Numbers the files that modules were loaded from, and remembers what the reader needs to find them
 * again. The walker adds them and the writer describes them. Signal-safe, with no lock. */
#ifndef STATE_MODULE_FILES_H
#define STATE_MODULE_FILES_H

#include <limits.h>

#include "format/records.h"

enum { MAX_BUILD_ID_BYTES = 64 };

struct module_file {
    uint64_t bias;
    uint64_t file_size;
    uint64_t modified_s;
    uint64_t checksum;
    struct bytes exports; /* see kept_exports.h; most have none */
    size_t build_id_size;
    uint8_t build_id[MAX_BUILD_ID_BYTES];
    char path[PATH_MAX]; /* stored only up to its terminator */
};

/* These return the file's number, or 0 if it is not known or there are too many. */
uint32_t module_files_find(uint64_t fingerprint);
uint32_t module_files_add(uint64_t fingerprint, const struct module_file *file);

struct module_record module_files_describe(uint32_t id);
struct cursor module_files_exports(uint32_t id);

#endif
