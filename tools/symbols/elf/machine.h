/* All that the reader knows about machine code: enough to name stubs. It goes by the ELF file, and
 * not by the processor that it runs on. */
#ifndef SYMBOLS_ELF_MACHINE_H
#define SYMBOLS_ELF_MACHINE_H

#include "symbols/elf/elf_file.h"

struct machine {
    /* Where a function that does nothing but jump leads to; else 0. */
    uint64_t (*only_jump)(Elf *elf, uint64_t start, uint64_t size);

    /* Whether the code is the C library's _start. A shared library's entry can be anything. */
    bool (*is_start_routine)(Elf *elf, uint64_t address);

    /* Whether the code is what a signal handler returns to, and the usual name of that. */
    bool (*is_signal_return)(Elf *elf, uint64_t address);
    const char *signal_return_name;

    /* The address of the GOT slot that the PLT entry around `address` jumps through, or 0. */
    uint64_t (*plt_slot)(Elf *elf, uint64_t address);
};

extern const struct machine x86_64_machine, aarch64_machine;

/* NULL if `elf` is, or is for another processor. */
static inline const struct machine *machine_of(Elf *elf)
{
    GElf_Ehdr header;

    if (!gelf_getehdr(elf, &header))
        return NULL;
    return header.e_machine == EM_X86_64    ? &x86_64_machine
           : header.e_machine == EM_AARCH64 ? &aarch64_machine
                                            : NULL;
}

#endif
