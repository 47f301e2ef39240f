#include "lifecycle/locked_memory.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "signal/base/descriptor.h"
#include "signal/base/footprint.h"
#include "signal/base/libc.h"
#include "signal/base/proc.h"
#include "signal/base/text.h"
#include "signal/state/notes.h"
#include "signal/state/thread.h"

struct locking {
    int flags;
    pid_t tid;
    bool is_done;
};

/* The library may bring these along, for the sake of a glibc before 2.34. They take up to 2 MB of
 * addresses each. */
static struct {
    const char *name;
    struct address_range range;
} companions[] = {{.name = "libpthread.so.0"}, {.name = "libdl.so.2"}};

enum { COMPANION_COUNT = sizeof companions / sizeof *companions };

static bool needs(const struct link_map *map, const char *library)
{
    uintptr_t names = 0;

    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
    if (names < map->l_addr) /* the loader leaves a read-only table as it is */
        names += map->l_addr;
    for (const ElfW(Dyn) *entry = map->l_ld; names && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED && strcmp((char *)names + entry->d_un.d_val, library) == 0)
            return true;
    }
    return false;
}

static bool program_needs(const char *library)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        if (map->l_ld && map->l_ld != _DYNAMIC && !text_names_our_library(map->l_name) &&
            needs(map, library))
            return true;
    }
    return false;
}

void locked_memory_init(void)
{
    struct loaded_object found;

    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        if (text_names_our_library(map->l_name) &&
            libc_find_object((uintptr_t)map->l_ld, NONE_UNLOADING, &found))
            footprint_adopt((struct address_range){found.start, page_end(found.end)});
        for (size_t i = 0; i < COMPANION_COUNT; i++) {
            if (strcmp(basename(map->l_name), companions[i].name) == 0 &&
                !program_needs(companions[i].name) &&
                libc_find_object((uintptr_t)map->l_ld, NONE_UNLOADING, &found))
                companions[i].range = (struct address_range){found.start, page_end(found.end)};
        }
    }
}

/* Needs the threads' lock. */
static void visit_ours(void (*visit)(struct address_range range, void *argument), void *argument)
{
    thread_drop_spare_stacks();
    footprint_visit(visit, argument);
    for (size_t i = 0; i < COMPANION_COUNT; i++)
        visit(companions[i].range, argument);
    for (const struct thread *thread = all_threads; thread; thread = thread->next) {
        if (thread->own_stack.low)
            visit(thread->own_stack, argument);
    }
}

static void add_size(struct address_range range, void *total)
{
    *(uint64_t *)total += range.high - range.low;
}

static void unlock(struct address_range range, void *unused)
{
    (void)unused;
    sys(munlock, range.low, range.high - range.low);
}

struct search {
    uintptr_t from;
    struct address_range first; /* of ours that ends above `from` */
};

static void keep_if_first(struct address_range range, void *argument)
{
    struct search *search = argument;

    if (range.high > search->from && range.low < search->first.low)
        search->first = range;
}

/* The kernel joins neighbours, so one mapping may be partly ours. Like mlockall, this passes over
 * pages that cannot be brought in. */
static void lock_around_ours(struct address_range mapping, int flags)
{
    for (uintptr_t low = mapping.low; low < mapping.high;) {
        struct search search = {low, {mapping.high, mapping.high}};
        visit_ours(keep_if_first, &search);
        if (search.first.low > low)
            sys(mlock2, low, search.first.low - low, flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
        low = search.first.high;
    }
}

/* Each line starts with "LOW-HIGH". */
static void lock_listed(long maps, int flags)
{
    char block[512] = "", start[40];
    size_t used = 0;

    for (long size; (size = sys(read, maps, block, sizeof block)) > 0;) {
        for (const char *letter = block; letter < block + size; letter++) {
            if (used < sizeof start - 1)
                start[used++] = *letter;
            if (*letter != '\n')
                continue;
            const char *next = start;
            start[used] = '\0';
            used = 0;
            const uintptr_t low = text_read_number(&next, 16);
            next++;
            lock_around_ours((struct address_range){low, text_read_number(&next, 16)}, flags);
        }
    }
}

static rlim_t limit(void)
{
    struct rlimit found = {0};

    sys(prlimit64, 0, RLIMIT_MEMLOCK, NULL, &found);
    return found.rlim_cur;
}

static bool program_fits(pid_t tid)
{
    char sizes[32];
    uint64_t ours = 0;

    visit_ours(add_size, &ours);
    return proc_read("self/task/", tid, "statm", sizes, sizeof sizes) &&
           text_read_number(&(const char *){sizes}, 10) * arch_page_bytes() - ours <= limit();
}

static void lock_if_it_fits(void *argument)
{
    struct locking *locking = argument;
    const long maps = program_fits(locking->tid)
                          ? sys(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC)
                          : -1;

    if (maps < 0)
        return;
    if (locking->flags & MCL_FUTURE)
        sys(mlockall, locking->flags & ~MCL_CURRENT);
    else
        sys(munlockall); /* nothing else ends an earlier MCL_FUTURE */
    lock_listed(maps, locking->flags);
    sys(close, maps);
    locking->is_done = true;
}

bool locked_memory_lock_programs(int flags)
{
    struct locking locking = {flags, (pid_t)sys(gettid), false};
    const uint64_t mask = lock_take_unsignalled(&threads_lock);

    descriptor_run_privately(lock_if_it_fits, &locking);
    lock_release_and_restore(&threads_lock, mask);
    if (locking.is_done)
        note_raise(NOTE_LEFT_UNLOCKED);
    return locking.is_done;
}

void locked_memory_release_ours(void)
{
    if (limit() == RLIM_INFINITY)
        return;
    const uint64_t mask = lock_take_unsignalled(&threads_lock);
    footprint_stay_unlocked();
    visit_ours(unlock, NULL);
    lock_release_and_restore(&threads_lock, mask);
}
