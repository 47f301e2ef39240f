/* What packs say about their profiles that only the machine that made them could know. import/
 * fills it, and symbols/ asks it before any binary. Ids are indexes, and all zeros is empty. */
#ifndef MODEL_PACKED_SYMBOLS_H
#define MODEL_PACKED_SYMBOLS_H

#include "model/profile.h"

struct packed_place {
    uint64_t address; /* as the profile has it */
    uint32_t module;
    uint32_t frame;
    uint64_t shift; /* from there to the address in the ELF file, if the profile has offsets */
};

struct packed_process {
    uint64_t image;
    uint32_t run;
};

struct packed_symbols {
    struct text_pool texts;
    TABLE(struct module) modules;
    ARRAY(struct function) functions;
    ARRAY(struct frame) frames; /* the first is a blank, for inlined_into */
    TABLE(struct packed_place) places;
    TABLE(struct packed_process) vanished;
};

static inline void packed_symbols_free(struct packed_symbols *names)
{
    pool_free(&names->texts);
    table_free(&names->modules);
    array_free(&names->functions);
    array_free(&names->frames);
    table_free(&names->places);
    table_free(&names->vanished);
}

#endif
