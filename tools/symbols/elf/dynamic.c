#include "symbols/elf/dynamic.h"

#include <sys/param.h>

static uint64_t value_of(const struct dynamic *dynamic, int tag)
{
    GElf_Dyn entry;

    for (int i = 0; gelf_getdyn(dynamic->entries, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    }
    return 0;
}

static struct cursor bytes_of(const struct dynamic *dynamic, int tag)
{
    const uint64_t address = value_of(dynamic, tag);

    return address ? elf_bytes_at(dynamic->elf, address) : cursor_over((struct bytes){"", 0});
}

static Elf_Data *table_of(const struct dynamic *dynamic, int tag, uint64_t size, Elf_Type type)
{
    const struct cursor bytes = bytes_of(dynamic, tag);

    if (size == 0 || size > bytes.left)
        return NULL;
    return elf_getdata_rawchunk(
        dynamic->elf, (const char *)bytes.at - elf_rawfile(dynamic->elf, NULL), size, type);
}

/* GNU's hash table does not say how many symbols there are, but its last chain ends with them. */
static uint64_t count_hashed_symbols(struct cursor table, size_t word_size)
{
    const uint64_t buckets = cursor_fixed(&table, 4), first_hashed = cursor_fixed(&table, 4);
    const uint64_t filter_words = cursor_fixed(&table, 4);
    uint64_t last = 0;

    cursor_take(&table, 4 + filter_words * word_size);
    for (uint64_t i = 0; i < buckets && !table.failed; i++) {
        const uint64_t first = cursor_fixed(&table, 4);
        last = MAX(last, first);
    }
    if (last < first_hashed)
        return first_hashed;
    cursor_take(&table, (last - first_hashed) * 4);
    while (!(cursor_fixed(&table, 4) & 1) && !table.failed)
        last++;
    return table.failed ? 0 : last + 1;
}

static uint64_t count_symbols(const struct dynamic *dynamic)
{
    struct cursor table = bytes_of(dynamic, DT_HASH);

    if (table.left == 0)
        return count_hashed_symbols(bytes_of(dynamic, DT_GNU_HASH),
                                    gelf_fsize(dynamic->elf, ELF_T_ADDR, 1, EV_CURRENT));
    cursor_take(&table, 4);
    return cursor_fixed(&table, 4);
}

struct dynamic dynamic_of(Elf *elf)
{
    struct dynamic dynamic = {.elf = elf};
    GElf_Phdr segment;

    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_DYNAMIC)
            dynamic.entries =
                elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN);
    }
    if (!dynamic.entries)
        return dynamic;
    struct cursor names = bytes_of(&dynamic, DT_STRTAB);
    dynamic.names = cursor_take(&names, value_of(&dynamic, DT_STRSZ));
    /* A program that exports nothing may count none of its imports, so the table is left open. */
    const size_t room = bytes_of(&dynamic, DT_SYMTAB).left;
    dynamic.symbols = table_of(&dynamic, DT_SYMTAB,
                               room - room % gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT), ELF_T_SYM);
    dynamic.symbol_count = count_symbols(&dynamic);
    return dynamic;
}

void dynamic_free(struct dynamic *dynamic)
{
    array_free(&dynamic->relocations);
}

const char *dynamic_symbol(const struct dynamic *dynamic, size_t index, GElf_Sym *symbol)
{
    if (index > INT_MAX || !gelf_getsym(dynamic->symbols, (int)index, symbol))
        return NULL;
    return text_within(dynamic->names, symbol->st_name);
}

static int by_address(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(((const GElf_Rela *)a)->r_offset, ((const GElf_Rela *)b)->r_offset);
}

static void add_relocations(struct dynamic *dynamic, Elf_Data *table)
{
    GElf_Rela relocation;

    for (int i = 0; gelf_getrela(table, i, &relocation); i++)
        array_push(&dynamic->relocations, relocation);
}

static void read_relocations(struct dynamic *dynamic)
{
    GElf_Shdr header;

    add_relocations(dynamic, table_of(dynamic, DT_RELA, value_of(dynamic, DT_RELASZ), ELF_T_RELA));
    add_relocations(dynamic,
                    table_of(dynamic, DT_JMPREL, value_of(dynamic, DT_PLTRELSZ), ELF_T_RELA));
    /* A static program has no loader, and relocates its own ifuncs. */
    for (Elf_Scn *section = NULL;
         !dynamic->entries && (section = elf_nextscn(dynamic->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
            header.sh_flags & SHF_ALLOC)
            add_relocations(dynamic, elf_getdata(section, NULL));
    }
    array_sort(&dynamic->relocations, by_address, NULL);
    dynamic->has_relocations = true;
}

const GElf_Rela *dynamic_relocation(struct dynamic *dynamic, uint64_t address)
{
    if (!dynamic->has_relocations)
        read_relocations(dynamic);

    const GElf_Rela *relocations = dynamic->relocations.items;
    for (size_t low = 0, high = dynamic->relocations.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (relocations[middle].r_offset == address)
            return &relocations[middle];
        if (relocations[middle].r_offset < address)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

uint64_t dynamic_word(struct dynamic *dynamic, uint64_t address)
{
    const GElf_Rela *relocation = dynamic_relocation(dynamic, address);
    GElf_Sym symbol = {0};

    if (!relocation) {
        struct cursor word = elf_bytes_at(dynamic->elf, address);
        return cursor_fixed(&word, 8);
    }
    dynamic_symbol(dynamic, GELF_R_SYM(relocation->r_info), &symbol);
    return symbol.st_value + (uint64_t)relocation->r_addend;
}
