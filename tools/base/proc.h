/* What /proc says of another process, which may be gone at any moment. */
#ifndef BASE_PROC_H
#define BASE_PROC_H

#include <time.h>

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

/* Whether it is to end without a signal to its parent, which takes a bare clone. */
bool proc_ends_silently(uint32_t pid);

/* By a signal, and not by a debugger. */
bool proc_is_stopped(uint32_t pid);

/* Empty if it is gone. */
struct phrase proc_name(uint32_t tid);

/* Its arguments, each ending in a NUL. Gives their size, which is 0 if it is gone. */
size_t proc_command(uint32_t pid, char *arguments, size_t room);

/* One of its threads that has not ended, which the first may have; or 0. */
uint32_t proc_live_thread(uint32_t pid);

/* Its CPU time, with that of the threads that have ended; 0 if it is gone. */
uint64_t proc_cpu_ns(uint32_t pid);

/* A hash of what the kernel told its program at the exec, or 0 if that cannot be read. */
uint64_t proc_exec_mark(uint32_t tid);

bool proc_socket_is_stream(uint32_t tid, int descriptor);

/* The newest id of a process or a thread. */
uint32_t proc_last_pid(void);

/* False if /proc is missing or is another pid namespace's, where an id means another process. */
bool proc_is_ours(void);

uint64_t time_on(clockid_t clock);

#endif
