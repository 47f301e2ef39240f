/* Tells which loaded file an address is in. Signal-safe, with signals blocked. */
#ifndef SIGNAL_MODULES_H
#define SIGNAL_MODULES_H

#include <link.h>

#include "format/records.h"

/* A module as it is mapped now: good for the length of one walk. */
struct module {
    uintptr_t start;
    uintptr_t end;
    uintptr_t bias;
    const uint8_t *unwind_index; /* .eh_frame_hdr, or NULL */
    const ElfW(Phdr) * segments;
    uint32_t segment_count;
    uint32_t id; /* see module_files.h */
};

static inline bool module_holds(const struct module *module, uintptr_t address)
{
    return address - module->start < module->end - module->start;
}

bool modules_find(uintptr_t address, struct module *module);

/* The readable segment that holds the address, or no bytes. */
struct bytes module_segment_at(const struct module *module, uintptr_t address);

/* The program's path is read from /proc at its first sample. This reads it now, in case /proc is
 * about to go out of reach. */
void modules_meet_program(void);

/* A module with a frame on the calling thread's stack cannot be unloaded, but one that a guess or
 * another thread's stack leads to can. Such a walk pins all modules, which fails during a dlclose;
 * dlclose in turn waits for those walks. */
bool modules_pin(void);
void modules_unpin(void);
void modules_begin_unloading(void);
void modules_end_unloading(void);
void modules_after_fork(void);

#endif
