/* Tells which loaded file an address is in. A module's id follows its name and contents, not its
 * address, so nothing goes stale when a plug-in is closed and another takes its place.
 * Signal-safe, but for modules_init. */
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
    uint32_t id;
};

/* `program_path` must last. */
void modules_init(const char *program_path);

bool modules_find(uintptr_t address, struct module *module);

/* The readable segment that holds the address, or no bytes. */
struct bytes module_segment_at(const struct module *module, uintptr_t address);

struct module_record modules_describe(uint32_t id);

/* A module with a frame on the calling thread's stack cannot be unloaded, but one that a guess or
 * another thread's stack leads to can. Such a walk pins all modules, which fails during a dlclose;
 * dlclose in turn waits for those walks. */
bool modules_pin(void);
void modules_unpin(void);
void modules_begin_unloading(void);
void modules_end_unloading(void);
void modules_after_fork(void);

#endif
