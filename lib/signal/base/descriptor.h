/* Ways to use descriptors that the program does not notice. Signal-safe; the caller has all signals
 * blocked. */
#ifndef BASE_DESCRIPTOR_H
#define BASE_DESCRIPTOR_H

#include <sys/stat.h>

#include "format/cursor.h"

/* Any higher, and the kernel's descriptor table would make every fork slower. */
enum { DESCRIPTOR_LIMIT = 4096 };

/* A number and the file that it stood for. The program may close it, and reuse it, at any time. */
struct descriptor {
    int number; /* or -1 */
    dev_t device;
    ino_t inode;
};

struct descriptor descriptor_remember(int number);

/* Whether the number still stands for that file. Fills in `status` if so. */
bool descriptor_is_intact(const struct descriptor *descriptor, struct stat *status);

/* One write that raises neither SIGPIPE nor SIGXFSZ. Returns 0 or an error number. */
int descriptor_write(int number, struct bytes bytes);

/* A copy just past the program's soft limit if the hard one allows, where it takes no number from
 * the program at all; else at the last number within it. `command` is F_DUPFD or F_DUPFD_CLOEXEC.
 * Returns the copy, or minus the error number. */
long descriptor_duplicate_high(long number, long command);

/* Gives the calling thread a table of its own, holding only `kept`, which may be -1. */
bool descriptor_table_unshare(int kept);

/* For a process of our own. */
void descriptor_close_all_but(int kept);

/* Runs a job that opens and closes descriptors, where no other thread can see them or lose their
 * numbers to them. The job has 4 KB of stack and may run on another thread, so it must use only
 * raw system calls and not thread-local storage. Returns false if it could not be run. */
bool descriptor_run_privately(void (*job)(void *), void *argument);

/* The same even in a program with one thread, whose own table is full. */
bool descriptor_run_in_empty_table(void (*job)(void *), void *argument);

/* The same for a job that must be done, in the open if need be. It can use `kept`, which may be -1,
 * and no other thread can change what that stands for meanwhile. */
void descriptor_run_surely(int kept, void (*job)(void *), void *argument);

#endif
