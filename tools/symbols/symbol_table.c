#include "symbols/symbol_table.h"

#include <string.h>
#include <sys/param.h>

#include "symbols/elf/machine.h"

/* The fields of a rank, from the weightiest. The length of the name fills the rest. */
enum {
    RANK_LABEL = 1 << 21,
    RANK_OUTDATED = 1 << 20,
    RANK_UNDERSCORE = 1 << 16,
    RANK_BINDING = 1 << 12
};

static bool is_label(const GElf_Sym *symbol)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && symbol->st_size == 0 &&
           GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
}

static unsigned rank_of(const char *name, const GElf_Sym *symbol)
{
    const size_t length = strcspn(name, "@");
    const bool is_outdated = name[length] == '@' && name[length + 1] != '@';
    const unsigned binding = GELF_ST_BIND(symbol->st_info);

    /* The vdso's plain aliases would look like a second call of libc's function. */
    if (text_starts_with(name, "__vdso_"))
        return 0;
    return (is_label(symbol) ? RANK_LABEL : 0U) + (is_outdated ? RANK_OUTDATED : 0U) +
           (unsigned)MIN(strspn(name, "_"), 8) * RANK_UNDERSCORE +
           (binding == STB_LOCAL ? 2U : binding == STB_WEAK) * RANK_BINDING +
           (unsigned)MIN(length, RANK_BINDING - 1);
}

static bool is_typed_function(const GElf_Sym *symbol)
{
    const unsigned type = GELF_ST_TYPE(symbol->st_info);

    return symbol->st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC);
}

/* Assembly often leaves the type out. A label at a section's end, like etext, is no code. Nor do
 * those that assemblers make up start a function: "$x", ".L1" and NASM's "function.loop". */
static bool is_untyped_function(const char *name, const GElf_Sym *symbol, const GElf_Shdr *section)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && section->sh_flags & SHF_EXECINSTR &&
           symbol->st_value - section->sh_addr < section->sh_size &&
           !(is_label(symbol) && strpbrk(name, "$."));
}

static void add_symbol(struct symbol_table *table, const char *name, const GElf_Sym *symbol,
                       uint64_t limit)
{
    if (*name)
        array_push(&table->symbols, (struct symbol){.start = symbol->st_value,
                                                    .size = symbol->st_size,
                                                    .limit = limit,
                                                    .name = name,
                                                    .rank = rank_of(name, symbol)});
}

/* Only in a table that leaves no function out does a symbol last until the next. */
static void add_section(struct symbol_table *table, Elf *elf, Elf_Data *data,
                        const GElf_Shdr *header)
{
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        GElf_Shdr home = {0};
        if (symbol.st_size == 0 || !is_typed_function(&symbol))
            gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home);
        if (name && (is_typed_function(&symbol) || is_untyped_function(name, &symbol, &home)))
            add_symbol(table, name, &symbol,
                       header->sh_type == SHT_SYMTAB ? home.sh_addr + home.sh_size : 0);
    }
}

static void add_sections(struct symbol_table *table, Elf *elf)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_section(table, elf, elf_getdata(section, NULL), &header);
    }
}

static void add_exported(struct symbol_table *table, const struct dynamic *dynamic)
{
    GElf_Sym symbol;
    const char *name;

    for (size_t i = 0; i < dynamic->symbol_count && (name = dynamic_symbol(dynamic, i, &symbol));
         i++) {
        if (is_typed_function(&symbol))
            add_symbol(table, name, &symbol, 0);
    }
}

static void add_recorded(struct symbol_table *table, const struct profile *profile,
                         const struct module *module)
{
    for (uint32_t id = module->last_export; id; id = profile->exports.items[id].previous) {
        const struct export *export = &profile->exports.items[id];
        add_symbol(table, export->symbol,
                   &(GElf_Sym){.st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
                               .st_value = export->address,
                               .st_size = export->size},
                   0);
    }
}

/* _start, and the bodies that many of the vdso's functions are only a jump to. */
static void add_known_code(struct symbol_table *table, Elf *code)
{
    const struct machine *machine = machine_of(code);
    GElf_Ehdr header;

    if (!machine || !gelf_getehdr(code, &header))
        return;
    for (size_t i = 0, count = table->symbols.count; i < count; i++) {
        const struct symbol entry = table->symbols.items[i];
        const uint64_t body = entry.rank ? 0 : machine->only_jump(code, entry.start, entry.size);
        if (body)
            array_push(&table->symbols,
                       (struct symbol){.start = body, .name = entry.name, .rank = UINT_MAX});
    }
    if (machine->is_start_routine(code, header.e_entry))
        array_push(&table->symbols,
                   (struct symbol){.start = header.e_entry, .name = "_start", .rank = UINT_MAX});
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

struct symbol_table symbol_table_of(const struct profile *profile, const struct binary *binary,
                                    const struct dynamic *dynamic)
{
    struct symbol_table table = {.frames = eh_frame_of(binary->code)};
    uint64_t reach = 0;

    FOR_EACH (file, &binary->files)
        add_sections(&table, file->elf);
    if (!elf_nextscn(binary->code, NULL))
        add_exported(&table, dynamic);
    if (binary->files.count == 0)
        add_recorded(&table, profile, binary->split.module);
    add_known_code(&table, binary->code);
    array_sort(&table.symbols, by_start_then_worst, NULL);
    FOR_EACH (symbol, &table.symbols)
        symbol->reach = reach = MAX(reach, symbol->start + symbol->size);
    return table;
}

/* The last that starts at or before the address, or NULL. */
static const struct symbol *last_up_to(const struct symbol_table *table, uint64_t address)
{
    size_t low = 0, high = table->symbols.count;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (table->symbols.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &table->symbols.items[low - 1] : NULL;
}

/* The unwind table says where functions start and end. A symbol with no size never outlasts one. */
static const struct symbol *find_sizeless(const struct symbol_table *table,
                                          const struct symbol *last, uint64_t address)
{
    const struct extent function = eh_frame_up_to(&table->frames, address);

    if (address - function.start < function.size) {
        /* A global label is a way into the function. A local one is only a place in it. */
        while (last->start > function.start && last->rank >= RANK_LABEL &&
               last > table->symbols.items)
            last--;
        return last->start >= function.start && last->size == 0 ? last : NULL;
    }
    if (last->size > 0 || last->start < function.start + function.size)
        return NULL;
    for (const struct symbol *alias = last; alias; alias = symbol_table_alias(table, alias)) {
        if (address < alias->limit)
            return last;
    }
    return NULL;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    const struct symbol *symbols = table->symbols.items, *last = last_up_to(table, address);

    if (!last)
        return NULL;
    for (size_t i = (size_t)(last - symbols) + 1; i-- > 0 && symbols[i].reach > address;) {
        if (address - symbols[i].start < symbols[i].size)
            return &symbols[i];
    }
    return find_sizeless(table, last, address);
}

const struct symbol *symbol_table_alias(const struct symbol_table *table,
                                        const struct symbol *symbol)
{
    return symbol > table->symbols.items && symbol[-1].start == symbol->start ? symbol - 1 : NULL;
}
