#include "signal/unwind/modules/exports.h"

#include "signal/state/kept_exports.h"

/* A chunk is sure to have room for a name of this size. */
enum { MAX_NAME_BYTES = 16 << 10 };

struct gnu_hash_table {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    ElfW(Addr) filter[]; /* then the buckets, and then the hash of each symbol */
};

static uintptr_t value_of(const struct module *module, ElfW(Sxword) tag)
{
    for (uint32_t i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type != PT_DYNAMIC)
            continue;
        const struct segment section = module_segment(module, &module->segments[i]);
        const ElfW(Dyn) *entry = (const ElfW(Dyn) *)section.data;
        for (size_t left = section.size / sizeof *entry; left > 0 && entry->d_tag != DT_NULL;
             left--, entry++) {
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
        }
    }
    return 0;
}

/* From the table's start to its segment's end. The loader adds the module's bias to these addresses
 * only if their section is writable. */
static struct bytes table_of(const struct module *module, ElfW(Sxword) tag)
{
    const uintptr_t value = value_of(module, tag);
    const struct bytes table =
        module_bytes_from(module, value < module->bias ? module->bias + value : value);

    return value != 0 && table.size > 0 ? table : (struct bytes){NULL, 0};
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
    const struct gnu_hash_table *table = table_of(module, DT_GNU_HASH).data;
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB).data;
    const char *names = table_of(module, DT_STRTAB).data;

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

/* GNU's table does not say how many symbols there are, but its last chain ends with them. */
static size_t count_symbols(const struct module *module)
{
    const struct gnu_hash_table *table = table_of(module, DT_GNU_HASH).data;
    const uint32_t *older_table = table_of(module, DT_HASH).data;
    uint32_t last = 0;

    if (!table)
        return older_table ? older_table[1] : 0;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    for (uint32_t i = 0; i < table->bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last != 0 && !(buckets[table->bucket_count + last - table->first_symbol] & 1))
        last++;
    return last + 1;
}

struct bytes module_keep_exports(const struct module *module, size_t most_bytes)
{
    const struct bytes names = table_of(module, DT_STRTAB), symbols = table_of(module, DT_SYMTAB);
    const size_t name_bytes = value_of(module, DT_STRSZ);
    const size_t count =
        name_bytes <= most_bytes && name_bytes <= names.size ? count_symbols(module) : 0;

    if (count == 0 || count > symbols.size / sizeof(ElfW(Sym)))
        return (struct bytes){NULL, 0};
    struct sink exports = kept_exports_reserve(count, name_bytes);
    for (size_t i = 0; i < count && !exports.failed; i++) {
        const ElfW(Sym) *symbol = (const ElfW(Sym) *)symbols.data + i;
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
            symbol->st_name >= name_bytes)
            continue;
        const char *name = (const char *)names.data + symbol->st_name;
        const size_t size = strnlen(name, name_bytes - symbol->st_name);
        if (size <= MAX_NAME_BYTES)
            kept_exports_put(&exports, &(struct symbol_record){
                                           0, symbol->st_value, symbol->st_size, {name, size}});
    }
    return sink_contents(&exports);
}
