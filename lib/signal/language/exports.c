#include "signal/language/exports.h"

struct gnu_hash_table {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    ElfW(Addr) filter[]; /* then the buckets, and then the hash of each symbol */
};

/* The loader adds the module's bias to these only if their section is writable. */
static const void *table_of(const struct module *module, ElfW(Sxword) tag)
{
    for (uint32_t i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(module->bias + module->segments[i].p_vaddr);
        while (entry->d_tag != tag && entry->d_tag != DT_NULL)
            entry++;
        const uintptr_t value = entry->d_un.d_ptr;
        const uintptr_t address = value < module->bias ? module->bias + value : value;
        if (entry->d_tag == tag && module_segment_at(module, address).size)
            return (const void *)address;
    }
    return NULL;
}

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;

    while (*name)
        hash = hash * 33 + (uint8_t)*name++;
    return hash;
}

struct address_range module_export(const struct module *module, const char *name)
{
    const struct gnu_hash_table *table = table_of(module, DT_GNU_HASH);
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const char *names = table_of(module, DT_STRTAB);

    if (!table || !symbols || !names || table->bucket_count == 0)
        return (struct address_range){0, 0};

    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count, hash = gnu_hash(name);
    for (uint32_t index = buckets[hash % table->bucket_count]; index != 0; index++) {
        const ElfW(Sym) *symbol = &symbols[index];
        const uint32_t its_hash = hashes[index - table->first_symbol];
        if ((its_hash ^ hash) <= 1 && symbol->st_shndx != SHN_UNDEF &&
            strcmp(names + symbol->st_name, name) == 0)
            return (struct address_range){symbol->st_value, symbol->st_value + symbol->st_size};
        if (its_hash & 1) /* the last of its bucket */
            break;
    }
    return (struct address_range){0, 0};
}
