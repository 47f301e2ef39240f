/* The executable memory of another process. Unmapping is not reported, so a range lasts until
 * another takes its place. */
#ifndef ATTACH_SPACE_H
#define ATTACH_SPACE_H

#include "attach/stacks/file_module.h"
#include "base/table.h"

struct code_region {
    uint64_t start, end;
    const struct file_module *binary; /* NULL for generated code */
    uint64_t bias;
};

struct code_word {
    uint64_t address, word;
};

/* All zeros, with a pid, is an empty one. */
struct address_space {
    uint32_t pid;
    ARRAY(struct code_region) regions; /* in order */
    TABLE(struct code_word) words;
    int memory; /* its /proc/PID/mem: 0 until needed, and -1 if that is denied */
};

void space_add(struct address_space *space, struct code_region region);
const struct code_region *space_find(const struct address_space *space, uint64_t address);

/* Reads generated code from the running process, and remembers it until told to forget. */
bool space_read_code(struct address_space *space, uint64_t address, uint64_t *word);
void space_forget_code(struct address_space *space);

void space_free(struct address_space *space);

#endif
