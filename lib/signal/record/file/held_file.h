/* The one descriptor that holds the profile, which the program may close or replace at any time.
 * Signal-safe, with signals blocked. */
#ifndef RECORD_HELD_FILE_H
#define RECORD_HELD_FILE_H

#include <signal.h>

#include "signal/base/descriptor.h"

/* Its number, if it is intact, or -1. */
int held_file_number(void);

/* Without a system call: whether it might be among these. */
bool held_file_may_be_among(unsigned first, unsigned last);

/* Returns whether it was open. The next append opens it again. */
bool held_file_close(void);

/* Makes the program's dup2 or dup3 onto our number, at a time when no write is under way. */
int held_file_let_replace(int (*replace)(int, int, int), int from, int to, int flags);

/* Gives the calling thread a descriptor table of its own, with only our file in it. */
void held_file_unshare_table(void);

/* A descriptor's signal for asynchronous I/O is never used on a file, and travels with it across
 * exec. It shows that the descriptor is this library's, and tells a new program the last toggle. */
enum held_file_mark {
    MARK_NONE,
    MARK_PLAIN = SIGPROF,
    MARK_TOGGLED_ON = SIGUSR1,
    MARK_TOGGLED_OFF = SIGUSR2
};

enum held_file_mark held_file_mark_of(int number);
void held_file_set_mark(enum held_file_mark mark);

/* The calling thread's. */
const struct held_file {
    struct descriptor file;
    uint64_t period;    /* of rotation */
    bool is_socket;     /* to a keeper, and good for every period */
    bool has_own_table; /* which the program's threads do not share */
} * held_file(void);

/* The rest is for output.c, which holds the lock from a check of the descriptor until its use. */
void held_file_lock(void);
void held_file_unlock(void);

/* `number` may be -1. */
void held_file_set(int number, uint64_t period);

/* Moves a low descriptor out of the program's way, and holds that. Takes minus an error number too,
 * and returns 0 or an error number. */
int held_file_replace(long number, uint64_t period, bool stays_across_exec);

bool held_file_close_locked(void);

#endif
