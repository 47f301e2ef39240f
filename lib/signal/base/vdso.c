#include "signal/base/vdso.h"

#include <link.h>
#include <stdatomic.h>
#include <sys/auxv.h>

static struct address_range find(void)
{
    const ElfW(Ehdr) *const header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);

    for (unsigned i = 0; header && i < header->e_phnum; i++) {
        const ElfW(Phdr) *segment = (const ElfW(Phdr) *)((uintptr_t)header + header->e_phoff) + i;
        const uintptr_t start = (uintptr_t)header + segment->p_offset;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            return (struct address_range){start, start + segment->p_filesz};
    }
    return (struct address_range){0, 0};
}

HOT struct address_range vdso_range(void)
{
    static HOT_DATA _Atomic uintptr_t low, high;

    if (high == 0) {
        const struct address_range found = find();
        low = found.low;
        high = found.high;
    }
    return (struct address_range){low, high};
}
