/* A binary of another process's, as a module that the walker reads from the file. */
#ifndef ATTACH_FILE_MODULE_H
#define ATTACH_FILE_MODULE_H

#include "signal/unwind/modules/module.h"

struct file_module {
    struct module module; /* with no bias; its id is the same in every image of the profile */
    uint64_t entry;
};

/* Gives NULL unless the file is a binary for this processor. It is the caller's to free, and points
 * into `file`, which may be a mapping. */
struct file_module *file_module_new(struct bytes file, uint32_t id);

/* The address, before any bias, of a mapping of this part of the file. False if it has no code. */
bool file_module_find_code(const struct file_module *file, uint64_t offset, uint64_t size,
                           uint64_t *address);

#endif
