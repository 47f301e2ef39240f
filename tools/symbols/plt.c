#include "symbols/plt.h"

#include "symbols/elf/machine.h"

struct plt plt_of(struct dynamic *dynamic)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    struct plt plt = {.dynamic = dynamic};
    GElf_Shdr header;

    for (size_t i = 0; i < LENGTH(names); i++) {
        if (elf_section(dynamic->elf, names[i], &header))
            array_push(&plt.sections, header);
    }
    return plt;
}

static const char *target_of(const struct plt *plt, const struct symbol_table *symbols,
                             uint64_t address)
{
    const struct machine *machine = machine_of(plt->dynamic->elf);
    const uint64_t slot = machine ? machine->plt_slot(plt->dynamic->elf, address) : 0;
    const GElf_Rela *relocation = slot ? dynamic_relocation(plt->dynamic, slot) : NULL;
    GElf_Sym symbol;

    if (!relocation)
        return NULL;
    if (GELF_R_SYM(relocation->r_info) != 0)
        return dynamic_symbol(plt->dynamic, GELF_R_SYM(relocation->r_info), &symbol);

    /* With no symbol, it points at an ifunc's resolver, which bears the function's name. */
    const struct symbol *resolver = symbol_table_find(symbols, (uint64_t)relocation->r_addend);
    return resolver ? resolver->name : NULL;
}

const char *plt_find(const struct plt *plt, const struct symbol_table *symbols, uint64_t address)
{
    FOR_EACH (section, &plt->sections) {
        if (address - section->sh_addr < section->sh_size) {
            const char *target = target_of(plt, symbols, address);
            return target ? target : "";
        }
    }
    /* With no section headers, a stub is known only by its code. */
    return elf_nextscn(plt->dynamic->elf, NULL) || symbol_table_find(symbols, address)
               ? NULL
               : target_of(plt, symbols, address);
}
