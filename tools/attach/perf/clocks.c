#include "attach/perf/clocks.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "arch/arch.h"
#include "settings/duration.h"

enum {
    LARGEST_RING = 4 << 20,
    LARGEST_RINGS = 128 << 20,
    SMALLEST_RING = 64 << 10,
    LARGEST_COPY = 32 << 10, /* the program pays for it, and mostly in full if it has threads */
    SMALLEST_COPY = 8 << 10,
    FORMAT_LOST = 1 << 4, /* PERF_FORMAT_LOST, which older headers lack */
};

/* A ring has room for the samples of this long. */
#define SLACK_NS (32 * NS_PER_MS)

static struct perf_event_attr settings_for(uint64_t interval_ns, size_t ring_size)
{
    const uint64_t copy = ring_size * interval_ns / SLACK_NS / WORD_BYTES * WORD_BYTES;

    return (struct perf_event_attr){
        .size = PERF_ATTR_SIZE_VER4,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = duration_out_of_step(interval_ns),
        .sample_type = EVENT_SAMPLE_TYPE,
        .read_format = FORMAT_LOST,
        .sample_regs_user = PERF_REGISTERS,
        .sample_stack_user = (uint32_t)MAX(SMALLEST_COPY, MIN(copy, LARGEST_COPY)),
        .sample_id_all = 1,
        .inherit = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .exclude_hv = 1,
        .exclude_callchain_user = 1,
        .use_clockid = 1,
        .clockid = CLOCK_REALTIME,
    };
}

/* Gives a descriptor, or minus the error number. */
static int open_clock(struct perf_event_attr settings, uint32_t tid, int processor)
{
    const long descriptor =
        syscall(SYS_perf_event_open, &settings, tid, processor, -1, PERF_FLAG_FD_CLOEXEC);

    return descriptor < 0 ? -errno : (int)descriptor;
}

static void remember(struct perf_clocks *clocks, uint32_t tid, int descriptor)
{
    struct perf_clock clock = {.tid = tid, .descriptor = descriptor};

    ioctl(descriptor, PERF_EVENT_IOC_ID, &clock.id);
    table_intern(&clocks->opened, &clock, id);
}

/* The rings belong to clocks on this process, which never run here: no target's end can close them.
 * An inherited clock must be tied to one processor to have a ring. */
static int open_rings(struct perf_clocks *clocks, const id_array *processors, size_t size)
{
    struct perf_event_attr dormant = clocks->settings;

    dormant.disabled = 1;
    dormant.inherit = 0;
    FOR_EACH (online, processors) {
        const int processor = (int)*online;
        const int descriptor = open_clock(dormant, 0, processor);
        const int error =
            descriptor < 0 ? -descriptor : rings_add(&clocks->rings, processor, descriptor, size);
        if (error && error != ENODEV) { /* which is a processor that is off */
            rings_free(&clocks->rings);
            return descriptor < 0 ? error : ENOMEM;
        }
    }
    return clocks->rings.count > 0 ? 0 : ENODEV;
}

/* A virtual machine may have room for hundreds more, and locked memory is allowed only for these.
 * The file has ranges: "0-3,8". */
static id_array online_processors(void)
{
    FILE *file = fopen("/sys/devices/system/cpu/online", "re");
    char text[4096], *next = text;
    id_array online = {0};

    if (!file || !fgets(text, sizeof text, file))
        snprintf(text, sizeof text, "0-%ld", sysconf(_SC_NPROCESSORS_CONF) - 1);
    if (file)
        fclose(file);
    do {
        const unsigned long first = strtoul(next, &next, 10);
        const unsigned long last = *next == '-' ? strtoul(next + 1, &next, 10) : first;
        for (unsigned long processor = first; processor <= last; processor++)
            array_push(&online, (unsigned)processor);
    } while (*next++ == ',');
    return online;
}

int perf_clocks_open(struct perf_clocks *clocks, uint64_t interval_ns)
{
    id_array processors = online_processors();
    int error = ENOMEM;

    /* The rings are locked memory, and only the kernel knows how much this user has left. */
    for (size_t size = LARGEST_RING; size >= SMALLEST_RING && error == ENOMEM; size /= 2) {
        if (size * processors.count > LARGEST_RINGS)
            continue;
        clocks->settings = settings_for(interval_ns, size);
        error = open_rings(clocks, &processors, size);
        if (error == EINVAL) {
            clocks->settings.read_format = 0;
            error = open_rings(clocks, &processors, size);
        }
        if (error == EACCES) {
            clocks->settings.exclude_kernel = clocks->settings.exclude_callchain_kernel = 1;
            error = open_rings(clocks, &processors, size);
        }
    }
    array_free(&processors);
    return error;
}

int perf_clocks_attach(struct perf_clocks *clocks, uint32_t tid, enum clock_start start)
{
    struct perf_event_attr settings = clocks->settings;

    settings.disabled = settings.enable_on_exec = start == START_AT_EXEC;
    FOR_EACH (ring, &clocks->rings) {
        const int descriptor = open_clock(settings, tid, ring->processor);
        if (descriptor < 0)
            return -descriptor;
        remember(clocks, tid, descriptor);
        if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0)
            return errno;
    }
    return 0;
}

uint32_t perf_clocks_source(const struct perf_clocks *clocks, const struct event *event)
{
    const uint32_t found =
        table_find(&clocks->opened, &(struct perf_clock){.id = event->clock}, id);

    return found == NOT_FOUND ? 0 : clocks->opened.items[found].tid;
}

struct perf_counts perf_clocks_count(const struct perf_clocks *clocks)
{
    struct perf_counts sum = {0};

    FOR_EACH (clock, &clocks->opened) {
        struct perf_counts counts = {0};
        if (read(clock->descriptor, &counts, sizeof counts) > 0)
            sum = (struct perf_counts){sum.cpu_ns + counts.cpu_ns, sum.lost + counts.lost};
    }
    return sum;
}

void perf_clocks_stop(struct perf_clocks *clocks)
{
    FOR_EACH (clock, &clocks->opened)
        ioctl(clock->descriptor, PERF_EVENT_IOC_DISABLE, 0);
}

void perf_clocks_close(struct perf_clocks *clocks)
{
    FOR_EACH (clock, &clocks->opened)
        close(clock->descriptor);
    table_free(&clocks->opened);
    rings_free(&clocks->rings);
}
