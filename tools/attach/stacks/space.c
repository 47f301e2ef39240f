#include "attach/stacks/space.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/proc.h"

/* The first region that ends above the address. */
static size_t place_of(const struct address_space *space, uint64_t address)
{
    size_t low = 0, high = space->regions.count;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (space->regions.items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void space_add(struct address_space *space, struct code_region region)
{
    array_reserve(&space->regions, space->regions.count + 2);
    struct code_region *all = space->regions.items, pieces[3];
    const size_t first = place_of(space, region.start);
    size_t past = first, count = 0;

    while (past < space->regions.count && all[past].start < region.end)
        past++;
    if (past > first && all[first].start < region.start) {
        pieces[count] = all[first];
        pieces[count++].end = region.start;
    }
    pieces[count++] = region;
    if (past > first && all[past - 1].end > region.end) {
        pieces[count] = all[past - 1];
        pieces[count++].start = region.end;
    }
    memmove(all + first + count, all + past, (space->regions.count - past) * sizeof *all);
    memcpy(all + first, pieces, count * sizeof *all);
    space->regions.count += count - (past - first);
}

const struct code_region *space_find(const struct address_space *space, uint64_t address)
{
    const size_t place = place_of(space, address);

    return place < space->regions.count && space->regions.items[place].start <= address
               ? &space->regions.items[place]
               : NULL;
}

bool space_read_code(struct address_space *space, uint64_t address, uint64_t *word)
{
    struct code_word read = {.address = address};
    const uint32_t id = table_find(&space->words, &read, address);

    if (id != NOT_FOUND) {
        *word = space->words.items[id].word;
        return true;
    }
    if (!space_find(space, address))
        return false;
    if (space->memory == 0)
        space->memory = open(phrase_of("/proc/%u/mem", proc_live_thread(space->pid)).text,
                             O_RDONLY | O_CLOEXEC);
    if (space->memory < 0 ||
        pread(space->memory, word, sizeof *word, (off_t)address) != sizeof *word)
        return false;
    read.word = *word;
    table_intern(&space->words, &read, address);
    return true;
}

void space_forget_code(struct address_space *space)
{
    table_free(&space->words);
}

void space_free(struct address_space *space)
{
    if (space->memory > 0)
        close(space->memory);
    space_forget_code(space);
    array_free(&space->regions);
}
