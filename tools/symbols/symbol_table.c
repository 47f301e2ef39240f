#include "symbols/symbol_table.h"

#include <string.h>
#include <sys/param.h>

#include "symbols/x86_64.h"

#define VDSO_PREFIX "__vdso_"

/* The fields of a rank, from the weightiest. The length of the name fills the rest. */
enum { RANK_OUTDATED = 1 << 20, RANK_UNDERSCORE = 1 << 16, RANK_BINDING = 1 << 12 };

static unsigned rank_of(const char *name, const GElf_Sym *symbol)
{
    const size_t length = strcspn(name, "@");
    const bool is_outdated = name[length] == '@' && name[length + 1] != '@';
    const unsigned binding = GELF_ST_BIND(symbol->st_info);

    /* The vdso's plain aliases would look like a second call of libc's function. */
    if (text_starts_with(name, VDSO_PREFIX))
        return 0;
    return is_outdated * RANK_OUTDATED + (unsigned)MIN(strspn(name, "_"), 8) * RANK_UNDERSCORE +
           (binding == STB_LOCAL ? 2U : binding == STB_WEAK) * RANK_BINDING +
           (unsigned)MIN(length, RANK_BINDING - 1);
}

static bool is_function(Elf *elf, const GElf_Sym *symbol)
{
    const unsigned type = GELF_ST_TYPE(symbol->st_info);
    GElf_Shdr section;

    if (symbol->st_shndx == SHN_UNDEF)
        return false;
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
        return true;
    /* Assembly often leaves the type out. A label at a section's end, like etext, is no code. */
    return type == STT_NOTYPE && (symbol->st_size || GELF_ST_BIND(symbol->st_info) != STB_LOCAL) &&
           gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
           section.sh_flags & SHF_EXECINSTR && symbol->st_value - section.sh_addr < section.sh_size;
}

static void add_symbols(struct symbol_table *table, Elf *elf)
{
    GElf_Shdr header;
    GElf_Sym symbol;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && *name && is_function(elf, &symbol))
                array_push(&table->symbols,
                           (struct symbol){.start = symbol.st_value,
                                           .size = symbol.st_size,
                                           .name = name,
                                           .rank = rank_of(name, &symbol),
                                           .may_run_on = header.sh_type == SHT_SYMTAB});
        }
    }
}

/* Many of the vdso's functions are only a jump to a body that has no symbol. */
static void name_vdso_bodies(struct symbol_table *table, Elf *code)
{
    for (size_t i = 0, count = table->symbols.count; i < count; i++) {
        const struct symbol entry = table->symbols.items[i];
        uint64_t body;
        if (entry.rank == 0 && x86_64_is_only_a_jump(code, entry.start, entry.size, &body))
            array_push(&table->symbols,
                       (struct symbol){.start = body, .name = entry.name, .rank = UINT_MAX});
    }
}

/* The best alias comes last, where a search backwards meets it first. */
static int by_start_then_worst(const void *a, const void *b, void *unused)
{
    const struct symbol *first = a, *second = b;

    (void)unused;
    if (first->start != second->start)
        return ORDER(first->start, second->start);
    if (!first->size != !second->size)
        return ORDER(first->size, second->size);
    return first->rank != second->rank ? ORDER(second->rank, first->rank)
                                       : strcmp(second->name, first->name);
}

struct symbol_table symbol_table_of(const struct binary *binary)
{
    struct symbol_table table = {.frames = eh_frame_of(binary->code)};
    uint64_t reach = 0;
    GElf_Ehdr header;

    FOR_EACH (file, &binary->files)
        add_symbols(&table, file->elf);
    if (binary->code && gelf_getehdr(binary->code, &header)) {
        name_vdso_bodies(&table, binary->code);
        if (x86_64_is_start_routine(binary->code, header.e_entry))
            array_push(
                &table.symbols,
                (struct symbol){.start = header.e_entry, .name = "_start", .rank = UINT_MAX});
    }
    array_sort(&table.symbols, by_start_then_worst, NULL);
    FOR_EACH (symbol, &table.symbols)
        symbol->reach = reach = MAX(reach, symbol->start + symbol->size);
    return table;
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    const struct symbol *symbols = table->symbols.items;
    size_t low = 0, high = table->symbols.count;
    uint64_t start;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (symbols[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i-- > 0 && symbols[i].reach > address;) {
        if (address - symbols[i].start < symbols[i].size)
            return symbols[i].name;
    }
    if (low == 0 || symbols[low - 1].size > 0)
        return NULL;

    const struct symbol *sizeless = &symbols[low - 1];
    const bool is_inside = eh_frame_find(&table->frames, address, &start) ? start == sizeless->start
                                                                          : sizeless->may_run_on;
    return is_inside ? sizeless->name : NULL;
}
