#include "runtime/imports.h"

#include <dlfcn.h>
#include <link.h>

#include "signal/memory.h"
#include "signal/sys.h"

/* The loader has already added the library's address to those entries that are addresses. */
static uintptr_t dynamic_entry(const struct link_map *library, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    }
    return 0;
}

/* The pages that the loader made read-only once it had filled them in. */
static struct address_range sealed_pages(const struct link_map *library, const ElfW(Ehdr) * header)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)((uintptr_t)header + header->e_phoff);

    for (unsigned i = 0; i < header->e_phnum; i++) {
        const uintptr_t start = library->l_addr + segments[i].p_vaddr;
        if (segments[i].p_type == PT_GNU_RELRO)
            return (struct address_range){start & -(uintptr_t)PAGE_BYTES,
                                          (start + segments[i].p_memsz) & -(uintptr_t)PAGE_BYTES};
    }
    return (struct address_range){0, 0};
}

static void replace_in_table(const struct link_map *library, ElfW(Sxword) table_tag,
                             ElfW(Sxword) size_tag, void *(*stand_in)(const char *name))
{
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_entry(library, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(library, DT_STRTAB);
    const ElfW(Rela) *table = (const ElfW(Rela) *)dynamic_entry(library, table_tag);
    const size_t count = table ? dynamic_entry(library, size_tag) / sizeof *table : 0;

    for (size_t i = 0; symbols && i < count; i++) {
        if (!arch_is_import(ELF64_R_TYPE(table[i].r_info)))
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        void *function = symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC
                             ? (void *)(library->l_addr + symbol->st_value)
                             : stand_in(names + symbol->st_name);
        if (function)
            *(void **)(library->l_addr + table[i].r_offset) = function;
    }
}

bool imports_replace(void *function, void *(*stand_in)(const char *name))
{
    struct dl_find_object found;

    if (_dl_find_object(function, &found) != 0)
        return false;
    const struct link_map *library = found.dlfo_link_map;
    const struct address_range sealed = sealed_pages(library, found.dlfo_map_start);
    if (sys(mprotect, sealed.low, sealed.high - sealed.low, PROT_READ | PROT_WRITE) < 0)
        return false;
    replace_in_table(library, DT_RELA, DT_RELASZ, stand_in);
    replace_in_table(library, DT_JMPREL, DT_PLTRELSZ, stand_in);
    sys(mprotect, sealed.low, sealed.high - sealed.low, PROT_READ);
    return true;
}
