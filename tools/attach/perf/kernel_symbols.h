/* The running kernel's functions, by address. They are looked up while recording, so that a profile
 * reads after a reboot, and holds no address that would give away where the kernel lies. */
#ifndef ATTACH_KERNEL_SYMBOLS_H
#define ATTACH_KERNEL_SYMBOLS_H

#include <stdio.h>

#include "base/table.h"

struct kernel_symbol {
    uint64_t start;
    const char *name;   /* NULL where it is not a function that starts */
    const char *module; /* NULL for the kernel itself */
};

/* All zeros is a table that names nothing. */
struct kernel_symbols {
    ARRAY(struct kernel_symbol) items;
    struct text_pool texts;
};

/* Reads the text of /proc/kallsyms. Returns false if that hides the addresses from this user. */
bool kernel_symbols_read(struct kernel_symbols *symbols, FILE *kallsyms);
void kernel_symbols_free(struct kernel_symbols *symbols);

/* The function that the address is in, or NULL. Equal names have equal addresses. */
const char *kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address);

#endif
