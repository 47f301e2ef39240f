#include "signal/record/file/output.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "format/chunk.h"
#include "signal/base/footprint.h"
#include "signal/base/libc.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/file/keeper.h"
#include "signal/state/notes.h"

/* With more, one is worth less to the program than to the profile: a file that is held outlasts a
 * sandbox, and a change of user that no wrapper sees. */
enum { FEW_DESCRIPTORS = 256 };

enum { ROOM_FOR_NEWS = 1024 };

static struct output_plan plan;
static BULKY char path[PATH_MAX + 32];
static bool numbers_are_scarce;

/* A page of the file, which keeps the run's lock on it when the descriptor is closed. */
static struct address_range anchor;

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

/* Not so for a pipe, or for /dev/stdout, which may come to stand for a file of the program's. */
static bool can_be_had_again(void)
{
    struct stat named = {0};

    return sys(newfstatat, AT_FDCWD, path, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(named.st_mode) && named.st_dev == held_file()->file.device &&
           named.st_ino == held_file()->file.inode &&
           sys(faccessat, AT_FDCWD, path, R_OK | W_OK) == 0;
}

void output_give_back_scarce_number(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    sys(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    if (limit.rlim_cur <= FEW_DESCRIPTORS && (rlim_t)held_file()->file.number < limit.rlim_cur &&
        can_be_had_again() && held_file_close()) {
        numbers_are_scarce = true;
        note_raise(NOTE_NO_DESCRIPTOR);
    }
}

static void name_file(uint64_t period)
{
    struct sink name = TEXT_IN(path);

    rotation_name(&plan, period, &name);
}

void output_close(void)
{
    held_file_close();
    if (anchor.high) {
        footprint_disown(anchor);
        sys(munmap, anchor.low, anchor.high - anchor.low);
        anchor.high = 0;
    }
}

void output_set_plan(const struct output_plan *new_plan, int inherited)
{
    output_close();
    plan = *new_plan;
    numbers_are_scarce = false;
    held_file_set(inherited, plan.rotate_ns ? UINT64_MAX : 0);
    name_file(0);
}

int output_adopt(long opened)
{
    const int error = held_file_replace(opened, 0, plan.handed_down);
    const long page =
        error ? -1
              : sys(mmap, footprint_place_for(1), 1, PROT_NONE, MAP_PRIVATE, held_file_number(), 0);

    if (page >= 0) {
        anchor = (struct address_range){(uintptr_t)page, page_end((uintptr_t)page + 1)};
        footprint_adopt(anchor);
    }
    return error;
}

static int claim_file(uint64_t period)
{
    struct sink name = TEXT_IN(path);

    return rotation_claim(&plan, period, &name);
}

static bool holds(uint64_t period)
{
    return (period == held_file()->period || held_file()->is_socket) && held_file_number() >= 0;
}

static int open_period(uint64_t period)
{
    if (holds(period))
        return 0;
    int error = claim_file(period);
    if (!error)
        error = held_file_replace(rotation_open(&plan, path), period, plan.handed_down);
    if (!error)
        rotation_prune(&plan, period);
    return error;
}

int output_open(uint64_t period)
{
    held_file_lock();
    const int error = open_period(period);
    held_file_unlock();
    return error;
}

bool output_is_out_of_reach(uint64_t period)
{
    return held_file()->has_own_table && output_open(period) != 0 && held_file_number() < 0;
}

static bool may_be_news_of_loss(struct bytes chunk)
{
    struct chunk_header header;

    return chunk.size <= ROOM_FOR_NEWS / 2 && chunk_read_header(chunk, &header) == CHUNK_COMPLETE &&
           header.samples == 0;
}

/* At a size limit the kernel would write a part. Some room is kept for the news of the loss. */
static int write_whole(int number, struct bytes chunk)
{
    const uint64_t needed = chunk.size + (may_be_news_of_loss(chunk) ? 0 : ROOM_FOR_NEWS);
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    struct stat status = {0};

    sys(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    if (limit.rlim_cur != RLIM_INFINITY && sys(fstat, number, &status) == 0 &&
        S_ISREG(status.st_mode) && (uint64_t)status.st_size + needed > limit.rlim_cur)
        return EFBIG;
    return descriptor_write(number, chunk);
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
    visit->error = visit->opened ? write_whole((int)number, visit->chunk) : (int)-number;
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
    held_file_close_locked();
    rotation_prune(&plan, period);
    return true;
}

static int append(uint64_t period, struct bytes chunk)
{
    struct visit visit = {.chunk = chunk};
    struct stat status;

    if (holds(period) && held_file()->is_socket) {
        name_file(period);
        return keeper_send(held_file()->file.number, period, chunk);
    }
    if (holds(period))
        return write_whole(held_file()->file.number, chunk);
    const bool may_hold =
        (libc_is_single_threaded() && !numbers_are_scarce) || held_file()->has_own_table;
    if (may_hold)
        visit.error = open_period(period);
    if ((!may_hold || visit.error == EMFILE) && append_privately(period, &visit))
        return visit.error;
    /* If the next file cannot be opened, the one that is held will do for as long as it exists. */
    if (!descriptor_is_intact(&held_file()->file, &status) || (visit.error && status.st_nlink == 0))
        return visit.error ? visit.error : EBADF;
    return write_whole(held_file()->file.number, chunk);
}

int output_append(uint64_t period, struct bytes chunk)
{
    held_file_lock();
    const int error = append(period, chunk);
    held_file_unlock();
    return error;
}

static int append_as_keeper(uint64_t period, struct bytes chunk)
{
    struct chunk_header header;
    const bool is_due = period <= output_period_at(sys_time(CLOCK_REALTIME)) &&
                        chunk_read_header(chunk, &header) == CHUNK_COMPLETE &&
                        header.run == plan.run &&
                        chunk.size == CHUNK_HEADER_BYTES + (size_t)header.stored_size;

    return is_due ? append(period, chunk) : EINVAL;
}

void output_leave_to_keeper(void)
{
    held_file_lock();
    if (plan.rotate_ns && !(held_file()->is_socket && held_file_number() >= 0))
        held_file_replace(keeper_start(append_as_keeper), UINT64_MAX, plan.handed_down);
    held_file_unlock();
}
