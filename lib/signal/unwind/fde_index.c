#include "signal/unwind/fde_index.h"

#include "signal/base/footprint.h"
#include "signal/unwind/eh_frame.h"

enum { ENTRY_ALIGNMENT = 4 };

/* Both count from the index's origin. */
struct row {
    int32_t start, fde;
};

struct index {
    uintptr_t origin; /* as in the file, so that it holds wherever the module is loaded */
    const struct row *rows;
    size_t count;
};

/* One is made for each file that needs it, and kept. */
struct own_index {
    const struct own_index *next;
    uint32_t module;
    struct index index;
    struct row rows[];
};

static bool find_linkers_index(const struct module *module, struct index *index)
{
    /* Version 1, with a table of 32-bit offsets: what every linker writes if it writes one. */
    enum { USUAL_FORM = 0x3b031b01 };
    const struct header {
        uint32_t form;
        int32_t section;
        uint32_t count;
        struct row rows[];
    } * header;
    const uintptr_t start = (uintptr_t)module->unwind_index;
    const size_t room = module_bytes_from(module, start).size;

    if (!start || start % ENTRY_ALIGNMENT != 0 || room < sizeof *header)
        return false;
    header = (const struct header *)start;
    *index = (struct index){start - module->bias, header->rows, header->count};
    return header->form == USUAL_FORM &&
           header->count <= (room - sizeof *header) / sizeof(struct row);
}

static bool describes_code(const struct module *module, const struct fde *fde)
{
    return fde->size > 0 && module_segment_with(module, fde->start, PF_X).size > 0;
}

static bool starts_section(const struct module *module, struct bytes rest)
{
    const uint8_t *at = rest.data;
    enum eh_frame_entry kind;
    struct fde fde;

    while ((kind = eh_frame_read(rest, &at, &fde)) == EH_FRAME_CIE)
        continue;
    return kind == EH_FRAME_FDE && describes_code(module, &fde);
}

/* Section headers are not loaded, and the file may be gone. But .eh_frame is known by its start:
 * a CIE, and an FDE that points both to that and to the module's code. Gives it with all that
 * follows in its segment. */
static struct bytes search_segments(const struct module *module, uint32_t segment_flags)
{
    for (uint32_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        const uintptr_t start = module->bias + segment->p_vaddr, end = start + segment->p_filesz;
        if (segment->p_type != PT_LOAD || segment->p_flags != segment_flags)
            continue;
        for (uintptr_t at = start + -start % ENTRY_ALIGNMENT; at + 8 < end; at += ENTRY_ALIGNMENT) {
            const uint32_t *const words = (const uint32_t *)at;
            const struct bytes rest = {words, end - at};
            if (words[1] == 0 && words[0] != 0 && starts_section(module, rest))
                return rest;
        }
    }
    return (struct bytes){"", 0};
}

static bool has_segment(const struct module *module, uint32_t type)
{
    for (uint32_t i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type == type)
            return true;
    }
    return false;
}

/* Go's own linker writes no .eh_frame, and the search would page in all of a large program. One
 * that has C code lacks the header only if libc was linked in, which brings thread-local data. */
static bool is_worth_searching(const struct module *module)
{
    return !module->is_go || (has_segment(module, PT_TLS) && !has_segment(module, PT_DYNAMIC));
}

static struct bytes find_section(const struct module *module)
{
    static const uint32_t likeliest_first[] = {PF_R, PF_R | PF_X, PF_R | PF_W};
    struct bytes section = {"", 0};

    for (size_t i = 0; i < 3 && section.size == 0 && is_worth_searching(module); i++)
        section = search_segments(module, likeliest_first[i]);
    return section;
}

/* Returns how many there are. `rows` may be NULL. */
static size_t list_rows(const struct module *module, struct bytes section, struct row *rows)
{
    const uintptr_t origin = (uintptr_t)section.data;
    const uint8_t *next = section.data;
    size_t count = 0;

    for (;;) {
        const uintptr_t at = (uintptr_t)next;
        struct fde fde;
        const enum eh_frame_entry kind = eh_frame_read(section, &next, &fde);
        if (kind == EH_FRAME_END)
            return count;
        if (kind != EH_FRAME_FDE || !describes_code(module, &fde))
            continue;
        if (rows)
            rows[count] = (struct row){(int32_t)(fde.start - origin), (int32_t)(at - origin)};
        count++;
    }
}

/* Shell's sort, since qsort may allocate. */
static void sort_rows(struct row *rows, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (size_t i = gap; i < count; i++) {
            const struct row row = rows[i];
            size_t place = i;
            for (; place >= gap && rows[place - gap].start > row.start; place -= gap)
                rows[place] = rows[place - gap];
            rows[place] = row;
        }
    }
}

static struct own_index *make_index(const struct module *module)
{
    const struct bytes section = find_section(module);
    const size_t count = list_rows(module, section, NULL);
    struct own_index *own =
        footprint_take(sizeof *own + count * sizeof(struct row), FOOTPRINT_GROWTH);

    /* An empty one, so that the search is not made again. */
    if (!own)
        return footprint_take(sizeof *own, FOOTPRINT_BASE);
    sort_rows(own->rows, list_rows(module, section, own->rows));
    own->index = (struct index){(uintptr_t)section.data - module->bias, own->rows, count};
    return own;
}

static struct index own_index(const struct module *module)
{
    static const struct own_index *newest;

    for (const struct own_index *own = newest; own; own = own->next) {
        if (own->module == module->id)
            return own->index;
    }
    struct own_index *const own = make_index(module);
    if (!own)
        return (struct index){0};
    own->next = newest;
    own->module = module->id;
    newest = own;
    return own->index;
}

HOT_ON_MISS const uint8_t *fde_index_find(const struct module *module, uintptr_t address)
{
    struct index index;

    if (!find_linkers_index(module, &index))
        index = own_index(module);
    if (index.count == 0)
        return NULL;

    const uintptr_t origin = module->bias + index.origin;
    const int64_t wanted = (int64_t)(address - origin);
    const struct row *row = index.rows;
    /* The table is seldom in the cache, so both rows that may come next are fetched meanwhile. */
    for (size_t left = index.count; left > 1; left -= left / 2) {
        __builtin_prefetch(row + left / 4);
        __builtin_prefetch(row + left / 2 + left / 4);
        row += row[left / 2].start <= wanted ? left / 2 : 0;
    }
    return row->start <= wanted ? (const uint8_t *)(origin + (uintptr_t)row->fde) : NULL;
}
