/* An ELF file, through libelf. */
#ifndef SYMBOLS_ELF_ELF_FILE_H
#define SYMBOLS_ELF_ELF_FILE_H

#include <gelf.h>

#include "base/memory.h"
#include "base/text.h"
#include "format/cursor.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"
#define VDSO_PATH "[vdso]"

/* `elf` is NULL if it could not be opened, and errno says why. Closing such a one is harmless. */
struct elf_file {
    Elf *elf;
    int descriptor;
};

typedef ARRAY(struct elf_file) elf_file_array;

struct elf_file elf_file_open(const char *path);
struct elf_file elf_file_open_at(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A relative name starts from the folder that `neighbour` is really in. */
struct elf_file elf_file_open_beside(struct elf_file neighbour, const char *name);

/* With no links in it, to be freed by the caller; or NULL. */
char *elf_file_path(struct elf_file file);

/* Takes over the descriptor. */
struct elf_file elf_file_adopt(int descriptor);

/* The bytes are copied, and may be compressed. */
struct elf_file elf_file_of_bytes(struct bytes bytes);

/* The running kernel's. */
struct elf_file elf_own_vdso(void);

void elf_file_close(struct elf_file file);

/* Frees the array too. */
void elf_files_close(elf_file_array *files);

/* Whether the file ends before its section headers do. */
bool elf_is_truncated(Elf *elf);

/* In hexadecimal; empty if it has none. */
struct phrase elf_build_id(Elf *elf);

/* What stands in for a missing build id: see format/checksum.h. */
uint64_t elf_file_checksum(struct elf_file file);

/* Names the file to which dwz has moved what several debug files had in common. */
struct shared_link {
    const char *path; /* NULL if there is none */
    struct phrase build_id;
};

struct shared_link elf_shared_link(Elf *elf);

/* The section of this name, if the file holds its contents. Fills in `header`. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);

/* The bytes that are loaded from `address` to the end of its segment. */
struct cursor elf_bytes_at(Elf *elf, uint64_t address);

/* Where the byte at an offset in the file is loaded; 0 if it is not. */
uint64_t elf_address_of_offset(Elf *elf, uint64_t offset);

/* The text at an offset in a table of texts; "" if it does not end within the table. */
const char *text_within(struct bytes table, uint64_t offset);

#endif
