/* The store keeps copies of binaries, so that a profile's names outlive a rebuild. */
#ifndef SYMBOLS_STORE_H
#define SYMBOLS_STORE_H

#include "symbols/elf_file.h"

/* Keeps a program that is about to run, its libraries that are not the system's, and their debug
 * files. It never fails or prints, and does nothing for a file that is not ELF. */
void store_keep_program(const char *path);

/* Keeps a binary that `path` may no longer lead to. */
void store_keep_open_file(const char *path, struct elf_file file);

#endif
