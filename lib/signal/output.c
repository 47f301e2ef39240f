#include "signal/output.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>

#include "format/chunk.h"
#include "signal/descriptor.h"
#include "signal/rotation.h"
#include "signal/sys.h"
#include "signal/text.h"

static struct output_plan plan;
static char path[PATH_MAX + 32];

/* One for the program's descriptor table, and one for the observer's. */
static struct holding {
    struct descriptor file;
    uint64_t period;
} shared = {.file.number = -1}, unshared;
static SIGNAL_SAFE_TLS bool has_own_table;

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

/* The signal for asynchronous I/O is never used on a file, and travels with it across exec. */
bool output_is_marked(int number)
{
    return sys(fcntl, number, F_GETSIG) == SIGPROF;
}

void output_close(void)
{
    if (output_descriptor() >= 0)
        sys(close, holding()->file.number);
    holding()->file.number = -1;
}

static void name_file(uint64_t period)
{
    struct sink name = TEXT_IN(path);

    rotation_name(&plan, period, &name);
}

void output_set_plan(const struct output_plan *new_plan, int inherited)
{
    output_close();
    memcpy(&plan, new_plan, offsetof(struct output_plan, path) + strlen(new_plan->path) + 1);
    if (inherited >= 0)
        holding()->file = descriptor_remember(inherited);
    holding()->period = plan.rotate_ns ? UINT64_MAX : 0;
    name_file(0);
}

/* Just past the program's soft limit if the hard one allows, where it takes no number from the
 * program at all; else the last number within it. */
static long duplicate_high(long number, long command)
{
    struct rlimit limit = {0};
    long copy = -EMFILE;

    sys(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    if (limit.rlim_cur <= OUTPUT_HIGHEST_NUMBER && limit.rlim_cur < limit.rlim_max &&
        __libc_single_threaded) {
        sys(prlimit64, 0, RLIMIT_NOFILE, &((struct rlimit){limit.rlim_max, limit.rlim_max}), NULL);
        copy = sys(fcntl, number, command, limit.rlim_cur);
        sys(prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
    }
    long wanted =
        limit.rlim_cur < OUTPUT_HIGHEST_NUMBER ? (long)limit.rlim_cur : OUTPUT_HIGHEST_NUMBER;
    for (int tries = 0; copy < 0 && tries < 16 && --wanted > number; tries++)
        copy = sys(fcntl, number, command, wanted);
    return copy;
}

/* Children look for the number that the run began with, so it is kept where possible. */
static long move_high(long number)
{
    const long command = plan.handed_down ? F_DUPFD : F_DUPFD_CLOEXEC;
    long copy = -1;

    if (output_descriptor() >= 0)
        sys(close, holding()->file.number);
    if (holding()->file.number > number)
        copy = sys(fcntl, number, command, holding()->file.number);
    if (copy < 0)
        copy = duplicate_high(number, command);
    sys(close, number);
    return copy;
}

int output_open(uint64_t period)
{
    const int flags = O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;

    if (period == holding()->period && output_descriptor() >= 0)
        return 0;
    name_file(period);
    long number =
        rotation_owner_of(path, plan.run) == OWNED_BY_OTHER_RUN ? -rotation_set_aside(path) : 0;
    if (number == 0)
        number = sys(openat, AT_FDCWD, path, flags, 0600);
    if (number >= 0)
        number = move_high(number);
    if (number < 0)
        return (int)-number;

    sys(fcntl, number, F_SETSIG, SIGPROF);
    holding()->file = descriptor_remember((int)number);
    holding()->period = period;
    rotation_prune(&plan, period);
    return 0;
}

bool output_is_out_of_reach(uint64_t period)
{
    return has_own_table && output_open(period) != 0 && output_descriptor() < 0;
}

int output_append(uint64_t period, struct bytes chunk)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    struct stat status;
    const int error = output_open(period);

    /* A worker that has dropped its privileges cannot follow a rotation, but can go on in the file
     * that it holds for as long as that exists. */
    if (!descriptor_is_intact(&holding()->file, &status) || (error && status.st_nlink == 0))
        return error ? error : EBADF;
    /* The kernel would write a part of the chunk. Some room is kept for the news of the loss. */
    const uint64_t reserve = chunk.size > 512 ? 1024 : 0;
    sys(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    if (S_ISREG(status.st_mode) && (uint64_t)status.st_size + chunk.size + reserve > limit.rlim_cur)
        return EFBIG;
    return descriptor_write(holding()->file.number, chunk);
}

uint64_t output_count_samples(void)
{
    struct chunk_header header;
    uint64_t offset = 0, samples = 0;

    if (output_descriptor() < 0)
        return OUTPUT_UNCOUNTED;
    for (; rotation_read_header(holding()->file.number, offset, &header);
         offset += CHUNK_HEADER_BYTES + header.stored_size)
        samples += header.samples;
    return offset > 0 ? samples : OUTPUT_UNCOUNTED;
}
