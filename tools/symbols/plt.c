#include "symbols/plt.h"

#include "symbols/x86_64.h"

enum { USUAL_ENTRY_BYTES = 16, SHORT_ENTRY_BYTES = 8 };

struct plt plt_of(Elf *elf)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    struct plt plt = {.elf = elf};
    GElf_Shdr header;

    for (size_t i = 0; elf && i < LENGTH(names); i++) {
        if (elf_section(elf, names[i], &header))
            array_push(&plt.sections, header);
    }
    return plt;
}

static const char *target_of(Elf *elf, const GElf_Shdr *relocations, const GElf_Rela *relocation,
                             const struct symbol_table *symbols)
{
    Elf_Scn *table = elf_getscn(elf, relocations->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;

    /* With no symbol, it points at an ifunc's resolver, which bears the function's name. */
    if (GELF_R_SYM(relocation->r_info) == 0)
        return symbol_table_find(symbols, (uint64_t)relocation->r_addend);
    if (!gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return elf_strptr(elf, header.sh_link, symbol.st_name);
}

static const char *name_of_slot(Elf *elf, const struct symbol_table *symbols, uint64_t slot)
{
    GElf_Shdr header;
    GElf_Rela relocation;

    /* Backwards, since .rela.plt is short and follows .rela.dyn, which can be very long. */
    size_t count = 0;
    for (elf_getshdrnum(elf, &count); count-- > 0;) {
        Elf_Scn *section = elf_getscn(elf, count);
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            if (relocation.r_offset == slot)
                return target_of(elf, &header, &relocation, symbols);
        }
    }
    return NULL;
}

const char *plt_find(const struct plt *plt, const struct symbol_table *symbols, uint64_t address)
{
    FOR_EACH (section, &plt->sections) {
        const uint64_t offset = address - section->sh_addr;
        if (offset >= section->sh_size)
            continue;
        const uint64_t entry_size =
            section->sh_entsize == SHORT_ENTRY_BYTES ? SHORT_ENTRY_BYTES : USUAL_ENTRY_BYTES;
        const uint64_t slot = x86_64_plt_slot(plt->elf, address - offset % entry_size);
        const char *name = slot ? name_of_slot(plt->elf, symbols, slot) : NULL;
        return name ? name : "";
    }
    return NULL;
}
