/* A module as the target has it mapped now: good for the length of one walk. */
#ifndef UNWIND_MODULE_H
#define UNWIND_MODULE_H

#include <link.h>

#include "format/records.h"
#include "signal/unwind/modules/segment.h"

struct module {
    uintptr_t start;
    uintptr_t end; /* of its code */
    uintptr_t bias;
    uintptr_t unwind_index;      /* .eh_frame_hdr, or 0 */
    const uint8_t *file;         /* which its bytes are read from; or NULL to read them in place */
    const ElfW(Phdr) * segments; /* none reaches past the end of `file` */
    uint32_t segment_count;
    uint32_t id; /* see state/module_files.h */
    bool is_go;
    bool is_hidden; /* it is one of our libraries, whose frames are left out */
};

static inline bool module_holds(const struct module *module, uintptr_t address)
{
    return address - module->start < module->end - module->start;
}

static inline struct segment module_segment(const struct module *module, const ElfW(Phdr) * header)
{
    const uintptr_t address = module->bias + header->p_vaddr;

    return module->file
               ? (struct segment){address, module->file + header->p_offset, header->p_filesz}
               : (struct segment){address, (const uint8_t *)address, header->p_memsz};
}

/* The segment that holds the address, if it has these permissions, or no bytes. */
static inline struct segment module_segment_with(const struct module *module, uintptr_t address,
                                                 uint32_t flags)
{
    for (uint32_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *header = &module->segments[i];
        if (header->p_type == PT_LOAD && (header->p_flags & flags) == flags &&
            segment_holds(module_segment(module, header), address))
            return module_segment(module, header);
    }
    return (struct segment){0};
}

static inline struct segment module_segment_at(const struct module *module, uintptr_t address)
{
    return module_segment_with(module, address, PF_R);
}

/* All that can be read from the address on: up to its segment's end, or no bytes. */
static inline struct bytes module_bytes_from(const struct module *module, uintptr_t address)
{
    return segment_from(module_segment_at(module, address), address);
}

#endif
