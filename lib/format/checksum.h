/* Identifies a binary that has no build id by its contents. The checksum is in users' profiles, so
 * it must never change: docs/format.md defines it. Signal-safe, and needs little stack. */
#ifndef FORMAT_CHECKSUM_H
#define FORMAT_CHECKSUM_H

#include <stdint.h>
#include <sys/types.h>

enum { CHECKSUM_BLOCK_BYTES = 4096 };

struct checksum_reader {
    ssize_t (*pread)(int file, void *buffer, size_t size, off_t offset);
    int file;
    uint64_t file_size;
    uint8_t block[CHECKSUM_BLOCK_BYTES];
};

/* Never 0, unless the file cannot be read. */
uint64_t checksum_of_binary(struct checksum_reader *reader);

#endif
