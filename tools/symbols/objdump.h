/* Turns machine code into text, with GNU objdump. It is given only the bytes, so it does not matter
 * to it whether their binary is stripped, compressed in the build-id cache, or the vDSO. */
#ifndef SYMBOLS_OBJDUMP_H
#define SYMBOLS_OBJDUMP_H

#include "symbols/elf/elf_file.h"

/* A line of objdump's. */
struct objdump_line {
    uint64_t address;
    const char *text;
    uint64_t target; /* of a direct jump or call, and then left out of `text`; or 0 */
};

typedef ARRAY(struct objdump_line) objdump_lines;

/* Adds the instructions from `start` on to `lines`, and their texts to `texts`. */
bool objdump_run(Elf *elf, uint64_t start, uint64_t size, objdump_lines *lines,
                 struct arena *texts);

/* Cuts up `text`. Returns false if it is not an instruction's line. */
bool objdump_parse(char *text, struct objdump_line *line);

#endif
