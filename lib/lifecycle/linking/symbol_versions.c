#include "lifecycle/linking/symbol_versions.h"

#include <link.h>

#include "signal/base/sys.h"

enum { VERSION_HIDDEN = 0x8000 };

extern const char __ehdr_start[] __attribute__((visibility("hidden")));

/* The loader adds the library's address to these only if their section is writable. */
static void *own_table(ElfW(Sxword) tag)
{
    const uintptr_t base = (uintptr_t)__ehdr_start;
    const ElfW(Dyn) *entry = _DYNAMIC;

    while (entry->d_tag != tag)
        entry++;
    return (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
}

void symbol_versions_publish(bool (*is_wanted)(const char *name))
{
    const ElfW(Word) count = ((const ElfW(Word) *)own_table(DT_HASH))[1];
    const ElfW(Sym) *symbols = own_table(DT_SYMTAB);
    const char *names = own_table(DT_STRTAB);
    ElfW(Versym) *versions = own_table(DT_VERSYM);
    const uintptr_t start = page_start((uintptr_t)versions);
    const size_t size = (uintptr_t)(versions + count) - start;

    if (sys(mprotect, start, size, PROT_READ | PROT_WRITE) != 0)
        return;
    for (ElfW(Word) i = 0; i < count; i++) {
        if (versions[i] & VERSION_HIDDEN && is_wanted(names + symbols[i].st_name))
            versions[i] ^= VERSION_HIDDEN;
    }
    sys(mprotect, start, size, PROT_READ);
}
