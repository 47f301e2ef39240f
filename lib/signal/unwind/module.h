/* A module as it is mapped now: good for the length of one walk. */
#ifndef UNWIND_MODULE_H
#define UNWIND_MODULE_H

#include <link.h>

#include "format/records.h"

struct module {
    uintptr_t start;
    uintptr_t end; /* of its code */
    uintptr_t bias;
    const uint8_t *unwind_index; /* .eh_frame_hdr, or NULL */
    const ElfW(Phdr) * segments;
    uint32_t segment_count;
    uint32_t id; /* see state/module_files.h */
    bool is_go;
    bool is_hidden; /* it is this library, whose frames are left out */
};

static inline bool module_holds(const struct module *module, uintptr_t address)
{
    return address - module->start < module->end - module->start;
}

/* The segment that holds the address, if it has these permissions, or no bytes. */
static inline struct bytes module_segment_with(const struct module *module, uintptr_t address,
                                               uint32_t flags)
{
    for (uint32_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        const uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
            address - start < segment->p_memsz)
            return (struct bytes){(const void *)start, segment->p_memsz};
    }
    return (struct bytes){"", 0};
}

static inline struct bytes module_segment_at(const struct module *module, uintptr_t address)
{
    return module_segment_with(module, address, PF_R);
}

/* All that can be read from the address on: up to its segment's end, or no bytes. */
static inline struct bytes module_bytes_from(const struct module *module, uintptr_t address)
{
    struct cursor segment = cursor_over(module_segment_at(module, address));

    cursor_take(&segment, address - (uintptr_t)segment.at);
    return cursor_take(&segment, segment.left);
}

#endif
