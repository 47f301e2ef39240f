#include "signal/unwind/rules/fde_index.h"

#include "signal/base/footprint.h"
#include "signal/unwind/rules/eh_frame.h"

enum { ENTRY_ALIGNMENT = 4 };

/* One is made for each file that needs it, and kept. */
struct own_index {
    const struct own_index *next;
    uint32_t module;
    struct eh_frame_index
        index; /* in the file's addresses, so that it holds wherever that is loaded */
    struct eh_frame_row rows[];
};

static bool describes_code(const struct module *module, const struct fde *fde)
{
    return fde->size > 0 && module_segment_with(module, fde->start, PF_X).size > 0;
}

static bool starts_section(const struct module *module, struct segment rest)
{
    uintptr_t at = rest.address;
    enum eh_frame_entry kind;
    struct fde fde;

    while ((kind = eh_frame_read(rest, &at, &fde)) == EH_FRAME_CIE)
        continue;
    return kind == EH_FRAME_FDE && describes_code(module, &fde);
}

/* Section headers are not loaded, and the file may be gone. But .eh_frame is known by its start:
 * a CIE, and an FDE that points both to that and to the module's code. Gives it with all that
 * follows in its segment. */
static struct segment search_segments(const struct module *module, uint32_t segment_flags)
{
    for (uint32_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *header = &module->segments[i];
        if (header->p_type != PT_LOAD || header->p_flags != segment_flags)
            continue;
        const struct segment all = module_segment(module, header);
        for (size_t at = -(uintptr_t)all.data % ENTRY_ALIGNMENT; at + 8 < header->p_filesz;
             at += ENTRY_ALIGNMENT) {
            const uint32_t *const words = (const uint32_t *)(all.data + at);
            const struct segment rest = {all.address + at, all.data + at, header->p_filesz - at};
            if (words[1] == 0 && words[0] != 0 && starts_section(module, rest))
                return rest;
        }
    }
    return (struct segment){0};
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

static struct segment find_section(const struct module *module)
{
    static const uint32_t likeliest_first[] = {PF_R, PF_R | PF_X, PF_R | PF_W};
    struct segment section = {0};

    for (size_t i = 0; i < 3 && section.size == 0 && is_worth_searching(module); i++)
        section = search_segments(module, likeliest_first[i]);
    return section;
}

/* Returns how many there are. `rows` may be NULL. */
static size_t list_rows(const struct module *module, struct segment section,
                        struct eh_frame_row *rows)
{
    const uintptr_t origin = section.address;
    uintptr_t next = origin;
    size_t count = 0;

    for (;;) {
        const uintptr_t at = next;
        struct fde fde;
        const enum eh_frame_entry kind = eh_frame_read(section, &next, &fde);
        if (kind == EH_FRAME_END)
            return count;
        if (kind != EH_FRAME_FDE || !describes_code(module, &fde))
            continue;
        if (rows)
            rows[count] =
                (struct eh_frame_row){(int32_t)(fde.start - origin), (int32_t)(at - origin)};
        count++;
    }
}

/* Shell's sort, since qsort may allocate. */
static void sort_rows(struct eh_frame_row *rows, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (size_t i = gap; i < count; i++) {
            const struct eh_frame_row row = rows[i];
            size_t place = i;
            for (; place >= gap && rows[place - gap].start > row.start; place -= gap)
                rows[place] = rows[place - gap];
            rows[place] = row;
        }
    }
}

static struct own_index *make_index(const struct module *module)
{
    const struct segment section = find_section(module);
    const size_t count = list_rows(module, section, NULL);
    struct own_index *own =
        footprint_take(sizeof *own + count * sizeof(struct eh_frame_row), FOOTPRINT_GROWTH);

    /* An empty one, so that the search is not made again. */
    if (!own)
        return footprint_take(sizeof *own, FOOTPRINT_BASE);
    sort_rows(own->rows, list_rows(module, section, own->rows));
    own->index = (struct eh_frame_index){section.address - module->bias, own->rows, count};
    return own;
}

static struct eh_frame_index own_index(const struct module *module)
{
    static const struct own_index *newest;

    for (const struct own_index *own = newest; own; own = own->next) {
        if (own->module == module->id)
            return own->index;
    }
    struct own_index *const own = make_index(module);
    if (!own)
        return (struct eh_frame_index){0};
    own->next = newest;
    own->module = module->id;
    newest = own;
    return own->index;
}

HOT_ON_MISS uintptr_t fde_index_find(const struct module *module, uintptr_t address)
{
    const uintptr_t header = module->unwind_index;
    const struct eh_frame_index index =
        eh_frame_index_at(module_segment_at(module, header), header);

    if (index.rows)
        return eh_frame_find(index, address);
    const uintptr_t fde = eh_frame_find(own_index(module), address - module->bias);
    return fde ? module->bias + fde : 0;
}
