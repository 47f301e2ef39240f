#include "signal/record/output.h"

#include <fcntl.h>

#include "format/chunk.h"
#include "signal/base/descriptor.h"
#include "signal/base/libc.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/rotation.h"

static struct output_plan plan;
static enum output_mark mark = MARK_PLAIN;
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

enum output_mark output_mark_of(int number)
{
    const long found = sys(fcntl, number, F_GETSIG);

    return found == MARK_PLAIN || found == MARK_TOGGLED_ON || found == MARK_TOGGLED_OFF
               ? (enum output_mark)found
               : MARK_NONE;
}

void output_set_mark(enum output_mark new_mark)
{
    mark = new_mark;
    sys(fcntl, output_descriptor(), F_SETSIG, mark);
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
    plan = *new_plan;
    if (inherited >= 0)
        holding()->file = descriptor_remember(inherited);
    holding()->period = plan.rotate_ns ? UINT64_MAX : 0;
    name_file(0);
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
        copy = descriptor_duplicate_high(number, command);
    sys(close, number);
    return copy;
}

/* Names the period's file, and moves another run's out of its way. Returns 0 or an error number. */
static int claim_file(uint64_t period)
{
    struct sink name = TEXT_IN(path);

    name_file(period);
    if (rotation_owner_of(path, plan.run) != OWNED_BY_OTHER_RUN)
        return 0;
    if (plan.rotate_ns || !plan.handed_down)
        return rotation_set_aside(path);
    /* This run had the name from its start, so it is a later one that has moved ours. */
    name.size = strlen(path);
    text_add(&name, ".old");
    return rotation_owner_of(text_finish(&name), plan.run) == OWNED_BY_THIS_RUN ? 0 : ESTALE;
}

static long open_claimed_file(void)
{
    return sys(openat, AT_FDCWD, path,
               O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0600);
}

static bool holds(uint64_t period)
{
    return period == holding()->period && output_descriptor() >= 0;
}

int output_open(uint64_t period)
{
    if (holds(period))
        return 0;
    long number = -claim_file(period);
    if (number == 0)
        number = open_claimed_file();
    if (number >= 0)
        number = move_high(number);
    if (number < 0)
        return (int)-number;

    sys(fcntl, number, F_SETSIG, mark);
    holding()->file = descriptor_remember((int)number);
    holding()->period = period;
    rotation_prune(&plan, period);
    return 0;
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
    const long number = open_claimed_file();

    visit->opened = number >= 0;
    visit->error = visit->opened ? descriptor_append((int)number, visit->chunk) : (int)-number;
    if (visit->opened)
        sys(close, number);
}

/* Returns whether the chunk's fate is settled. To open a file is to take the lowest number for a
 * moment, which another thread could notice, so this leaves no descriptor behind. */
static bool append_privately(uint64_t period, struct visit *visit)
{
    if ((visit->error = claim_file(period)) != 0 ||
        !descriptor_run_privately(open_write_and_close, visit) || !visit->opened)
        return false;
    output_close();
    rotation_prune(&plan, period);
    return true;
}

int output_append(uint64_t period, struct bytes chunk)
{
    struct visit visit = {.chunk = chunk};
    struct stat status;

    if (holds(period))
        return descriptor_append(holding()->file.number, chunk);
    if (libc_is_single_threaded() || has_own_table)
        visit.error = output_open(period);
    else if (append_privately(period, &visit))
        return visit.error;
    /* A worker that has dropped its privileges cannot follow a rotation, but can go on in the file
     * that it holds for as long as that exists. */
    if (!descriptor_is_intact(&holding()->file, &status) || (visit.error && status.st_nlink == 0))
        return visit.error ? visit.error : EBADF;
    return descriptor_append(holding()->file.number, chunk);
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
