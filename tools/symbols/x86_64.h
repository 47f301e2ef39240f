/* All that the reader knows about machine code: enough to name stubs. */
#ifndef SYMBOLS_X86_64_H
#define SYMBOLS_X86_64_H

#include "symbols/elf_file.h"

/* Whether the function does nothing but jump, and if so where to. */
bool x86_64_is_only_a_jump(Elf *elf, uint64_t start, uint64_t size, uint64_t *target);

/* Whether the code is the C library's _start. A shared library's entry point can be anything. */
bool x86_64_is_start_routine(Elf *elf, uint64_t address);

/* The address of the GOT slot that a PLT entry jumps through, or 0. */
uint64_t x86_64_plt_slot(Elf *elf, uint64_t entry);

#endif
