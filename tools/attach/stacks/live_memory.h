/* The memory of another process, for the length of one look at a thread that stands still. There
 * is one at a time, and it reads each block once. */
#ifndef ATTACH_LIVE_MEMORY_H
#define ATTACH_LIVE_MEMORY_H

#include "format/cursor.h"

enum { LIVE_BLOCK_BYTES = 2048 };

/* Gives 0 if we may look into the process, or an error number. */
int live_memory_try(uint32_t pid);

/* Gives the descriptor of /proc/TID/mem, or -1 with errno set. */
int live_memory_open(uint32_t tid);
void live_memory_close(void);

/* The block at this multiple of LIVE_BLOCK_BYTES, or NULL. It lasts until the next read. */
const uint8_t *live_memory_block(uintptr_t address);

bool live_memory_read(uintptr_t address, void *copy, size_t size);

/* Asks the kernel anew. False once the process has ended, or has become another program. */
bool live_memory_still_reads(uintptr_t address);

#endif
