#include "signal/record/file/file_locks.h"

#include <fcntl.h>

#include "signal/base/sys.h"

enum { PATIENCE_MS = 5000, AT_ONCE_S = 10 };

/* A lock's offset is its message. */
#define ENTRANCE ((off_t)1 << 60)
#define WRITERS ((off_t)1 << 61) /* plus the run */
#define STARTS ((off_t)1 << 62)  /* plus 28 bits of the job, and 33 of the time in seconds */

static long set(int file, int command, short type, off_t offset)
{
    return sys(fcntl, file, command,
               &((struct flock){.l_type = type, .l_start = offset, .l_len = 1}));
}

/* The offset of a lock in the range, or 0. */
static off_t find(int file, off_t offset, off_t size)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = offset, .l_len = size};

    return sys(fcntl, file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_len == 1
               ? lock.l_start
               : 0;
}

void file_lock_enter(int file)
{
    for (int ms = 0; ms < PATIENCE_MS && set(file, F_OFD_SETLK, F_WRLCK, ENTRANCE) == -EAGAIN; ms++)
        sys_sleep(NS_PER_MS);
}

void file_lock_leave(int file)
{
    set(file, F_OFD_SETLK, F_UNLCK, ENTRANCE);
}

void file_lock_mark_writer(int file, uint32_t run)
{
    set(file, F_OFD_SETLK, F_RDLCK, WRITERS + run);
}

bool file_lock_find_writer(int file, uint32_t *run)
{
    const off_t found = find(file, WRITERS, (off_t)1 << 32);

    if (found)
        *run = (uint32_t)found;
    return found;
}

static off_t start_now(uint32_t job)
{
    return STARTS + ((off_t)(job >> 4) << 33) + (off_t)(sys_time(CLOCK_REALTIME) / NS_PER_S);
}

void file_lock_mark_start(int file, uint32_t job)
{
    set(file, F_SETLK, F_RDLCK, start_now(job));
}

bool file_lock_find_start(int file, uint32_t job)
{
    return find(file, start_now(job) - AT_ONCE_S, AT_ONCE_S + 1);
}
