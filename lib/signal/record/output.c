#include "signal/record/output.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "format/chunk.h"
#include "signal/base/descriptor.h"
#include "signal/base/fork.h"
#include "signal/base/libc.h"
#include "signal/base/lock.h"
#include "signal/base/text.h"
#include "signal/record/keeper.h"
#include "signal/state/notes.h"

/* With more, one is worth less to the program than to the profile: a file that is held outlasts a
 * sandbox, and a change of user that no wrapper sees. */
enum { FEW_DESCRIPTORS = 256 };

static struct output_plan plan;
static enum output_mark mark = MARK_PLAIN;
static char path[PATH_MAX + 32];
static bool numbers_are_scarce;

/* One for the program's descriptor table, and one for the observer's. */
static struct holding {
    struct descriptor file;
    uint64_t period;
    bool is_socket; /* to a keeper, and good for every period */
} shared = {.file.number = -1}, unshared;
static SIGNAL_SAFE_TLS bool has_own_table;

/* Held from a check of the descriptor until its use, and by the program while it takes the number.
 */
static struct lock lock;

static void forget_lock(void)
{
    lock_release(&lock);
}

AFTER_FORK(forget_lock);

static struct holding *holding(void)
{
    return has_own_table ? &unshared : &shared;
}

void output_unshare_table(void)
{
    unshared = shared;
    has_own_table = descriptor_table_unshare(output_descriptor());
}

uint32_t output_run(void)
{
    return plan.run;
}

uint64_t output_period_start(uint64_t period)
{
    return rotation_period_start(&plan, period);
}

uint64_t output_period_at(uint64_t time_ns)
{
    const uint64_t start = output_period_start(0);

    return plan.rotate_ns && time_ns > start ? (time_ns - start) / plan.rotate_ns : 0;
}

const char *output_path(void)
{
    return path;
}

int output_descriptor(void)
{
    struct stat status;

    return descriptor_is_intact(&holding()->file, &status) ? holding()->file.number : -1;
}

bool output_may_be_among(unsigned first, unsigned last)
{
    return holding()->file.number >= 0 && first <= (unsigned)holding()->file.number &&
           (unsigned)holding()->file.number <= last;
}

enum output_mark output_mark_of(int number)
{
    const long found = sys(fcntl, number, F_GETSIG);

    return found == MARK_PLAIN || found == MARK_TOGGLED_ON || found == MARK_TOGGLED_OFF
               ? (enum output_mark)found
               : MARK_NONE;
}

void output_set_mark(enum output_mark new_mark)
{
    lock_take(&lock);
    mark = new_mark;
    sys(fcntl, output_descriptor(), F_SETSIG, mark);
    lock_release(&lock);
}

bool output_is_with_keeper(void)
{
    return holding()->is_socket;
}

static bool close_held(void)
{
    return output_descriptor() >= 0 && sys(close, holding()->file.number) == 0;
}

bool output_close(void)
{
    const uint64_t mask = lock_take_unsignalled(&lock);
    const bool was_open = close_held();

    lock_release_and_restore(&lock, mask);
    return was_open;
}

/* Not so for a pipe, or for /dev/stdout, which may come to stand for a file of the program's. */
static bool can_be_had_again(void)
{
    struct stat named = {0};

    return sys(newfstatat, AT_FDCWD, path, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(named.st_mode) && named.st_dev == shared.file.device &&
           named.st_ino == shared.file.inode && sys(faccessat, AT_FDCWD, path, R_OK | W_OK) == 0;
}

void output_give_back_scarce_number(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    sys(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    if (limit.rlim_cur <= FEW_DESCRIPTORS && (rlim_t)shared.file.number < limit.rlim_cur &&
        can_be_had_again() && output_close()) {
        numbers_are_scarce = true;
        note_raise(NOTE_NO_DESCRIPTOR);
    }
}

int output_let_replace(int (*replace)(int, int, int), int from, int to, int flags)
{
    const uint64_t mask = lock_take_unsignalled(&lock);
    const int result = replace(from, to, flags);

    lock_release_and_restore(&lock, mask);
    return result;
}

static void name_file(uint64_t period)
{
    struct sink name = TEXT_IN(path);

    rotation_name(&plan, period, &name);
}

static void hold(int number, uint64_t period)
{
    struct stat status;

    *holding() = (struct holding){descriptor_remember(number), .period = period};
    holding()->is_socket =
        descriptor_is_intact(&holding()->file, &status) && S_ISSOCK(status.st_mode);
}

void output_set_plan(const struct output_plan *new_plan, int inherited)
{
    output_close();
    plan = *new_plan;
    numbers_are_scarce = false;
    hold(inherited, plan.rotate_ns ? UINT64_MAX : 0);
    name_file(0);
}

/* Children look for the number that the run began with, so it is kept where possible. */
static int move_high_and_hold(long number, uint64_t period)
{
    const long command = plan.handed_down ? F_DUPFD : F_DUPFD_CLOEXEC;
    long copy = -1;

    if (number < 0)
        return (int)-number;
    close_held();
    if (holding()->file.number > number)
        copy = sys(fcntl, number, command, holding()->file.number);
    if (copy < 0)
        copy = descriptor_duplicate_high(number, command);
    sys(close, number);
    if (copy < 0)
        return (int)-copy;
    sys(fcntl, copy, F_SETSIG, mark);
    hold((int)copy, period);
    return 0;
}

int output_adopt(long opened)
{
    return move_high_and_hold(opened, 0);
}

static int claim_file(uint64_t period)
{
    struct sink name = TEXT_IN(path);

    return rotation_claim(&plan, period, &name);
}

static bool holds(uint64_t period)
{
    return (period == holding()->period || holding()->is_socket) && output_descriptor() >= 0;
}

static int open_period(uint64_t period)
{
    if (holds(period))
        return 0;
    int error = claim_file(period);
    if (!error)
        error = move_high_and_hold(rotation_open(&plan, path), period);
    if (!error)
        rotation_prune(&plan, period);
    return error;
}

int output_open(uint64_t period)
{
    lock_take(&lock);
    const int error = open_period(period);
    lock_release(&lock);
    return error;
}

bool output_is_out_of_reach(uint64_t period)
{
    return has_own_table && output_open(period) != 0 && output_descriptor() < 0;
}

struct visit {
    struct bytes chunk;
    bool opened;
    int error;
};

static void open_write_and_close(void *argument)
{
    struct visit *visit = argument;
    const long number = rotation_open(&plan, path);

    visit->opened = number >= 0;
    visit->error = visit->opened ? descriptor_append((int)number, visit->chunk) : (int)-number;
    if (visit->opened)
        sys(close, number);
}

/* Returns whether the chunk's fate is settled. To open a file is to take the lowest number for a
 * moment, which another thread could notice, so this leaves no descriptor behind. */
static bool append_privately(uint64_t period, struct visit *visit)
{
    if ((visit->error = claim_file(period)) != 0)
        return false;
    descriptor_run_surely(-1, open_write_and_close, visit);
    if (visit->error == EMFILE)
        descriptor_run_in_empty_table(open_write_and_close, visit);
    if (!visit->opened)
        return false;
    close_held();
    rotation_prune(&plan, period);
    return true;
}

static int append(uint64_t period, struct bytes chunk)
{
    struct visit visit = {.chunk = chunk};
    struct stat status;

    if (holds(period) && holding()->is_socket) {
        name_file(period);
        return keeper_send(holding()->file.number, period, chunk);
    }
    if (holds(period))
        return descriptor_append(holding()->file.number, chunk);
    const bool may_hold = (libc_is_single_threaded() && !numbers_are_scarce) || has_own_table;
    if (may_hold)
        visit.error = open_period(period);
    if ((!may_hold || visit.error == EMFILE) && append_privately(period, &visit))
        return visit.error;
    /* If the next file cannot be opened, the one that is held will do for as long as it exists. */
    if (!descriptor_is_intact(&holding()->file, &status) || (visit.error && status.st_nlink == 0))
        return visit.error ? visit.error : EBADF;
    return descriptor_append(holding()->file.number, chunk);
}

int output_append(uint64_t period, struct bytes chunk)
{
    lock_take(&lock);
    const int error = append(period, chunk);
    lock_release(&lock);
    return error;
}

static int append_as_keeper(uint64_t period, struct bytes chunk)
{
    struct chunk_header header;
    const bool is_due = period <= output_period_at(sys_time(CLOCK_REALTIME)) &&
                        chunk_read_header(chunk, &header) == CHUNK_WHOLE &&
                        header.run == plan.run &&
                        chunk.size == CHUNK_HEADER_BYTES + (size_t)header.stored_size;

    return is_due ? append(period, chunk) : EINVAL;
}

void output_leave_to_keeper(void)
{
    lock_take(&lock);
    if (plan.rotate_ns && !(holding()->is_socket && output_descriptor() >= 0))
        move_high_and_hold(keeper_start(append_as_keeper), UINT64_MAX);
    lock_release(&lock);
}

uint64_t output_count_samples(void)
{
    return rotation_count_samples(output_descriptor());
}
