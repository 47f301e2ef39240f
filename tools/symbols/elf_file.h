/* An ELF file, through libelf. */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "base/text.h"
#include "format/cursor.h"

/* `elf` is NULL if it could not be opened, and errno says why. Closing such a one is harmless. */
struct elf_file {
    Elf *elf;
    int descriptor;
};

struct elf_file elf_file_open(const char *path);

/* Takes over the descriptor. */
struct elf_file elf_file_adopt(int descriptor);

/* The bytes are copied, and may be compressed. */
struct elf_file elf_file_of_bytes(struct bytes bytes);

void elf_file_close(struct elf_file file);

/* In hexadecimal; empty if it has none. */
struct phrase elf_build_id(Elf *elf);

/* The section of this name, if the file holds its contents. Fills in `header`. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);

/* The bytes that are loaded from `address` to the end of its segment. */
struct cursor elf_bytes_at(Elf *elf, uint64_t address);

/* Where the byte at an offset in the file is loaded; 0 if it is not. */
uint64_t elf_address_of_offset(Elf *elf, uint64_t offset);

/* The text at an offset in a table of texts; "" if it does not end within the table. */
const char *text_within(struct bytes table, uint64_t offset);

#endif
