#include "lifecycle/linking/symbol_versions.h"

#include <link.h>

#include "signal/base/sys.h"

enum { VERSION_HIDDEN = 0x8000 };

extern const char __ehdr_start[] NOT_EXPORTED;

/* The loader adds the library's address to these only if their section is writable. */
static void *own_table(ElfW(Sxword) tag)
{
    const uintptr_t base = (uintptr_t)__ehdr_start;
    const ElfW(Dyn) *entry = _DYNAMIC;

    while (entry->d_tag != tag)
        entry++;
    return (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
}

static ElfW(Word) symbol_count(void)
{
    return ((const ElfW(Word) *)own_table(DT_HASH))[1];
}

static bool protect(const void *table, size_t entry_size, int protection)
{
    const uintptr_t start = page_start((uintptr_t)table);

    return sys(mprotect, start, (uintptr_t)table + symbol_count() * entry_size - start,
               protection) == 0;
}

void symbol_versions_publish(bool (*is_wanted)(const char *name))
{
    const ElfW(Sym) *symbols = own_table(DT_SYMTAB);
    const char *names = own_table(DT_STRTAB);
    ElfW(Versym) *versions = own_table(DT_VERSYM);

    if (!protect(versions, sizeof *versions, PROT_READ | PROT_WRITE))
        return;
    for (ElfW(Word) i = 0, count = symbol_count(); i < count; i++) {
        if (versions[i] & VERSION_HIDDEN && is_wanted(names + symbols[i].st_name))
            versions[i] ^= VERSION_HIDDEN;
    }
    protect(versions, sizeof *versions, PROT_READ);
}

/* The loader passes over a symbol that has no value. */
void symbol_versions_withdraw(bool (*is_unwanted)(const char *name))
{
    ElfW(Sym) *symbols = own_table(DT_SYMTAB);
    const char *names = own_table(DT_STRTAB);

    if (!protect(symbols, sizeof *symbols, PROT_READ | PROT_WRITE))
        return;
    for (ElfW(Word) i = 0, count = symbol_count(); i < count; i++) {
        if (is_unwanted(names + symbols[i].st_name))
            symbols[i].st_value = 0;
    }
    protect(symbols, sizeof *symbols, PROT_READ);
}
