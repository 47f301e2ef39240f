#include "signal/record/own_maps.h"

#include <fcntl.h>
#include <string.h>

#include "signal/base/fork.h"
#include "signal/record/jitdump.h"

enum { MAX_GENERATIONS = 4 };

/* Oldest first, so that this process's own lines come last and win. */
static uint64_t pids[MAX_GENERATIONS];
static unsigned count, current;
static struct perf_map map;

/* A runtime opens its dump before it generates code, so the first search nearly always settles it.
 * The others, for a runtime that is loaded later, come ever more seldom. */
#define FIRST_SEARCH_GAP_NS (100 * NS_PER_MS)

static struct jitdump dump;
static uint64_t next_search_at, search_gap_ns;

static bool is_search_due(void)
{
    return count > 0 && dump.pid != pids[count - 1] && vdso_time(CLOCK_MONOTONIC) >= next_search_at;
}

static void turn_to(unsigned generation)
{
    current = generation;
    map = (struct perf_map){AT_FDCWD, .user = PERF_MAP_OWN_USER, .not_before_s = map.not_before_s};
    perf_map_file_path(pids[current], map.path);
}

void own_maps_rewind(void)
{
    turn_to(0);
    dump.offset = dump.size_read = 0;
}

void own_maps_follow(void)
{
    if (count == 0)
        map.not_before_s = sys_time(CLOCK_REALTIME_COARSE) / NS_PER_S;
    if (count == MAX_GENERATIONS)
        memmove(pids, pids + 1, --count * sizeof *pids);
    pids[count++] = (uint64_t)sys(getpid);
    next_search_at = 0;
    search_gap_ns = FIRST_SEARCH_GAP_NS;
}

AFTER_FORK(own_maps_follow);

bool own_maps_have_news(void)
{
    return current + 1 < count || perf_map_news_ns(&map) || is_search_due() ||
           jitdump_has_news(&dump);
}

void own_maps_read(perf_map_visit *visit, void *owner)
{
    if (is_search_due()) {
        jitdump_find(&dump);
        next_search_at = vdso_time(CLOCK_MONOTONIC) + search_gap_ns;
        search_gap_ns *= 2;
    }
    jitdump_read(&dump, visit, owner);
    while (perf_map_read(&map, visit, owner) && current + 1 < count)
        turn_to(current + 1);
}
