/* What /proc says of another process, which may be gone at any moment. */
#ifndef BASE_PROC_H
#define BASE_PROC_H

#include "base/memory.h"
#include "base/text.h"

/* Opens /proc/PID/PART, or gives NULL. */
FILE *proc_open(uint32_t pid, const char *part);

/* The numbers that name the entries of a folder. The caller frees the array. */
id_array proc_list(const char *folder);

/* The last number on the line of `status` that starts with `key`, such as "PPid:"; or `otherwise`.
 */
uint32_t proc_status(uint32_t pid, const char *key, uint32_t otherwise);

/* When it began, in seconds since the epoch; 0 if it is gone. */
double proc_start_s(uint32_t pid);

/* By a signal, and not by a debugger. */
bool proc_is_stopped(uint32_t pid);

/* Empty if it is gone. */
struct phrase proc_name(uint32_t tid);

/* Its arguments, each ending in a NUL. Gives their size, which is 0 if it is gone. */
size_t proc_command(uint32_t pid, char *arguments, size_t room);

#endif
