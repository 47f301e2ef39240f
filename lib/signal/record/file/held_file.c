#include "signal/record/file/held_file.h"

#include <fcntl.h>

#include "signal/base/fork.h"
#include "signal/base/lock.h"

static enum held_file_mark mark = MARK_PLAIN;

/* One for the program's descriptor table, and one for the observer's. */
static struct held_file shared = {.file.number = -1}, unshared;
static SIGNAL_SAFE_TLS bool has_own_table;

static struct lock lock;

void held_file_lock(void)
{
    lock_take(&lock);
}

void held_file_unlock(void)
{
    lock_release(&lock);
}

AFTER_FORK(held_file_unlock);

const struct held_file *held_file(void)
{
    return has_own_table ? &unshared : &shared;
}

void held_file_set(int number, uint64_t period)
{
    const struct descriptor file = descriptor_remember(number);
    struct stat status;

    *(has_own_table ? &unshared : &shared) = (struct held_file){
        file, period, descriptor_is_intact(&file, &status) && S_ISSOCK(status.st_mode),
        has_own_table};
}

void held_file_unshare_table(void)
{
    unshared = shared;
    unshared.has_own_table = has_own_table = descriptor_table_unshare(held_file_number());
}

int held_file_number(void)
{
    struct stat status;

    return descriptor_is_intact(&held_file()->file, &status) ? held_file()->file.number : -1;
}

bool held_file_may_be_among(unsigned first, unsigned last)
{
    return held_file()->file.number >= 0 && first <= (unsigned)held_file()->file.number &&
           (unsigned)held_file()->file.number <= last;
}

enum held_file_mark held_file_mark_of(int number)
{
    const long found = sys(fcntl, number, F_GETSIG);

    return found == MARK_PLAIN || found == MARK_TOGGLED_ON || found == MARK_TOGGLED_OFF
               ? (enum held_file_mark)found
               : MARK_NONE;
}

void held_file_set_mark(enum held_file_mark new_mark)
{
    lock_take(&lock);
    mark = new_mark;
    sys(fcntl, held_file_number(), F_SETSIG, mark);
    lock_release(&lock);
}

bool held_file_close_locked(void)
{
    return held_file_number() >= 0 && sys(close, held_file()->file.number) == 0;
}

bool held_file_close(void)
{
    const uint64_t mask = lock_take_unsignalled(&lock);
    const bool was_open = held_file_close_locked();

    lock_release_and_restore(&lock, mask);
    return was_open;
}

int held_file_let_replace(int (*replace)(int, int, int), int from, int to, int flags)
{
    const uint64_t mask = lock_take_unsignalled(&lock);
    const int result = replace(from, to, flags);

    lock_release_and_restore(&lock, mask);
    return result;
}

/* Children look for the number that the run began with, so it is kept where possible. */
int held_file_replace(long number, uint64_t period, bool stays_across_exec)
{
    const long command = stays_across_exec ? F_DUPFD : F_DUPFD_CLOEXEC;
    long copy = -1;

    if (number < 0)
        return (int)-number;
    held_file_close_locked();
    if (held_file()->file.number > number)
        copy = sys(fcntl, number, command, held_file()->file.number);
    if (copy < 0)
        copy = descriptor_duplicate_high(number, command);
    sys(close, number);
    if (copy < 0)
        return (int)-copy;
    sys(fcntl, copy, F_SETSIG, mark);
    held_file_set((int)copy, period);
    return 0;
}
