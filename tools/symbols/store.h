/* The store keeps copies of binaries, so that a profile's names outlive a rebuild. */
#ifndef SYMBOLS_STORE_H
#define SYMBOLS_STORE_H

/* Keeps a program that is about to run, its libraries that are not the system's, and their debug
 * files. It never fails or prints, and does nothing for a file that is not ELF. */
void store_keep_program(const char *path);

#endif
