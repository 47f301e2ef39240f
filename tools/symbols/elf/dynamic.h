/* What a binary tells the loader: its exported symbols and its relocations. These are found through
 * the program headers, so a file with no section headers has them too. */
#ifndef SYMBOLS_ELF_DYNAMIC_H
#define SYMBOLS_ELF_DYNAMIC_H

#include "base/memory.h"
#include "symbols/elf/elf_file.h"

struct dynamic {
    Elf *elf;
    Elf_Data *entries, *symbols; /* or NULL */
    size_t symbol_count;
    struct bytes names;
    bool has_relocations;         /* they can be many, and are read when first needed */
    ARRAY(GElf_Rela) relocations; /* by address */
};

/* `elf` may be NULL. */
struct dynamic dynamic_of(Elf *elf);
void dynamic_free(struct dynamic *dynamic);

/* Fills in the symbol and returns its name, or NULL. */
const char *dynamic_symbol(const struct dynamic *dynamic, size_t index, GElf_Sym *symbol);

/* The relocation that fills in the word at this address, or NULL. */
const GElf_Rela *dynamic_relocation(struct dynamic *dynamic, uint64_t address);

/* The word at this address as the loader would leave it, in a binary that it did not move. */
uint64_t dynamic_word(struct dynamic *dynamic, uint64_t address);

#endif
