/* The bounds of functions, from the unwind tables that even a stripped binary keeps. */
#ifndef SYMBOLS_EH_FRAME_H
#define SYMBOLS_EH_FRAME_H

#include "signal/unwind/rules/eh_frame.h"
#include "symbols/elf/elf_file.h"

struct eh_frame {
    Elf *elf;
    struct eh_frame_index index;
};

/* `elf` may be NULL, or have no tables. */
struct eh_frame eh_frame_of(Elf *elf);

struct extent {
    uint64_t start, size;
};

/* The last function that starts at or before the address; or zeros. */
struct extent eh_frame_up_to(const struct eh_frame *frames, uint64_t address);

#endif
