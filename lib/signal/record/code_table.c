#include "signal/record/code_table.h"

#include "format/sink.h"
#include "signal/base/footprint.h"

enum { FIRST_BYTES = 64 << 10, MOST_BYTES = 256 << 20, BYTES_PER_BUCKET = 128 };

/* A range is filed under the cell of its start, in the finest grid whose cells are as large as it
 * is. So an address is in a range of its own cell or of the one before. */
enum { FINEST_GRID_BITS = 8, GRID_STEP_BITS = 4 };

/* Its name follows it. No two overlap. One with no name is an address whose sample waits for one.
 */
struct range {
    uint64_t start, end; /* equal once it is gone */
    uint32_t next;       /* in its bucket: an offset in the memory, or 0 */
    uint16_t name_size;
    bool is_written;
};

/* The ranges follow the buckets. */
struct code_memory {
    uint32_t size, used;
    uint64_t grids; /* a bit for each that is in use */
    uint32_t buckets[];
};

static uint32_t bytes_for(size_t name_size)
{
    return (uint32_t)(sizeof(struct range) + name_size + 7) & ~7U;
}

static uint32_t bucket_count(const struct code_memory *memory)
{
    return memory->size / BYTES_PER_BUCKET;
}

static struct range *range_at(struct code_memory *memory, uint32_t offset)
{
    return (struct range *)((char *)memory + offset);
}

static char *name_of(struct range *range)
{
    return (char *)(range + 1);
}

static struct range *first_range(struct code_memory *memory)
{
    return (struct range *)&memory->buckets[bucket_count(memory)];
}

#define FOR_EACH_RANGE(it, memory)                                                                 \
    for (struct range * (it) = first_range(memory); (it) < range_at(memory, (memory)->used);       \
         (it) = (struct range *)((char *)(it) + bytes_for((it)->name_size)))

static uint32_t *bucket_of(struct code_memory *memory, uint64_t cell, uint64_t grid_bits)
{
    return &memory->buckets[(cell + grid_bits * 0x9e3779b1) & (bucket_count(memory) - 1)];
}

static void insert(struct code_memory *memory, struct range range, const char *name)
{
    const uint32_t offset = memory->used;
    unsigned bits = FINEST_GRID_BITS;

    if (range.start >= range.end)
        return;
    while (range.end - range.start > UINT64_C(1) << bits)
        bits += GRID_STEP_BITS;
    uint32_t *const bucket = bucket_of(memory, range.start >> bits, bits);
    range.next = *bucket;
    *range_at(memory, offset) = range;
    memcpy(name_of(range_at(memory, offset)), name, range.name_size);
    *bucket = offset;
    memory->used += bytes_for(range.name_size);
    memory->grids |= UINT64_C(1) << bits;
}

static void make_empty(struct code_memory *memory, size_t size)
{
    memory->size = (uint32_t)size;
    memory->used = (uint32_t)((char *)first_range(memory) - (char *)memory);
    memory->grids = 0;
    memset(memory->buckets, 0, bucket_count(memory) * sizeof *memory->buckets);
}

/* Moves the ranges that are left to memory that they half fill, if the next two might not fit. */
static struct code_memory *with_room(struct code_table *table)
{
    struct code_memory *const old = table->memory;
    size_t wanted = 2 * (size_t)bytes_for(CODE_MAX_NAME_BYTES), size = FIRST_BYTES;

    if (old && wanted <= old->size - old->used)
        return old;
    if (old) {
        FOR_EACH_RANGE (range, old)
            wanted += range->start < range->end ? bytes_for(range->name_size) : 0;
    }
    while (size < 2 * wanted)
        size *= 2;
    struct code_memory *const memory =
        size > MOST_BYTES ? NULL : footprint_take(size, FOOTPRINT_GROWTH);
    if (!memory) { /* the newest code matters most */
        if (old)
            make_empty(old, old->size);
        return old;
    }
    make_empty(memory, size);
    table->memory = memory; /* before the old goes, in case another thread forks */
    if (old) {
        FOR_EACH_RANGE (range, old)
            insert(memory, *range, name_of(range));
        footprint_give_back(old, old->size, FOOTPRINT_GROWTH);
    }
    return memory;
}

/* Visits each range that overlaps this one, which may take it from behind its link. With no
 * `visit`, it returns the first instead, or NULL. */
static inline struct range *visit_overlaps(struct code_memory *memory, struct range *range,
                                           void (*visit)(struct code_memory *, uint32_t *link,
                                                         struct range *))
{
    const uint64_t start = range->start, end = range->end;

    for (uint64_t grids = memory->grids; grids; grids &= grids - 1) {
        const unsigned bits = (unsigned)__builtin_ctzll(grids);
        const uint64_t cells = ((end - 1) >> bits) - (start >> bits) + 2;
        for (uint64_t i = 0; i < cells && i < bucket_count(memory); i++) {
            for (uint32_t *link = bucket_of(memory, ((end - 1) >> bits) - i, bits); *link;) {
                struct range *const other = range_at(memory, *link);
                const bool overlaps = other->start < end && start < other->end;
                if (overlaps && !visit)
                    return other;
                if (overlaps)
                    visit(memory, link, range);
                link = other->start < other->end ? &other->next : link;
            }
        }
    }
    return NULL;
}

/* Leaves the old range what the new one does not cover. */
static void take_from(struct code_memory *memory, uint32_t *link, struct range *newer)
{
    struct range *const range = range_at(memory, *link);
    struct range tail = *range;

    newer->is_written |= range->name_size == 0;
    tail.start = newer->end;
    if (range->start < newer->start) {
        range->end = newer->start;
        insert(memory, tail, name_of(range));
    } else if (tail.start < tail.end) {
        range->start = tail.start;
    } else {
        range->end = range->start;
        *link = range->next;
    }
}

bool code_table_add(struct code_table *table, const struct code_record *code)
{
    struct range range = {code->address, code->address + code->size,
                          .name_size = (uint16_t)code->name.size};

    if (code->size == 0 || (code->address | code->size) >> FRAME_ADDRESS_BITS ||
        code->name.size - 1 >= CODE_MAX_NAME_BYTES)
        return false;
    struct code_memory *const memory = with_room(table);
    if (!memory)
        return false;
    visit_overlaps(memory, &range, take_from);
    insert(memory, range, code->name.data);
    return range.is_written;
}

bool code_table_use(struct code_table *table, uint64_t address, struct code_record *code)
{
    struct code_memory *memory = table->memory;
    struct range nameless = {.start = address, .end = address + 1};
    struct range *const range = memory ? visit_overlaps(memory, &nameless, NULL) : NULL;

    if (!range) {
        if ((memory = with_room(table)))
            insert(memory, nameless, "");
        return false;
    }
    if (range->is_written || range->name_size == 0)
        return false;
    range->is_written = true;
    code->address = range->start;
    code->size = range->end - range->start;
    code->name = (struct bytes){name_of(range), range->name_size};
    return true;
}

void code_table_mark_all_unwritten(struct code_table *table)
{
    struct code_memory *const memory = table->memory;

    if (!memory)
        return;
    FOR_EACH_RANGE (range, memory)
        range->is_written = false;
}

void code_table_free(struct code_table *table)
{
    struct code_memory *const memory = table->memory;

    table->memory = NULL;
    if (memory)
        footprint_give_back(memory, memory->size, FOOTPRINT_GROWTH);
}
