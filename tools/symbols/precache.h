/* Puts binaries in the build-id cache as they are recorded, so that a profile's names outlive a
 * rebuild. */
#ifndef SYMBOLS_PRECACHE_H
#define SYMBOLS_PRECACHE_H

#include "symbols/elf/elf_file.h"

/* Keeps a program that is about to run, its libraries that are not the system's, and their debug
 * files. It never fails or prints, and does nothing for a file that is not ELF. */
void precache_program(const char *path);

/* Keeps a binary that `path` may no longer lead to. */
void precache_open_file(const char *path, struct elf_file file);

#endif
