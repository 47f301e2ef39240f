#include "symbols/scopes.h"

#include <dwarf.h>

#include "base/message.h"
#include "symbols/dwarf/die.h"
#include "symbols/dwarf/line_program.h"

enum { MAX_NESTING = 512 };

/* The places that lie in a DIE's ranges, one after another. */
struct search {
    struct scopes *scopes;
    Dwarf_Die *die;
    ptrdiff_t next_range;
    Dwarf_Addr base, start, end;
    size_t next_place;
};

static size_t first_place_from(const struct scopes *scopes, uint64_t address)
{
    size_t low = 0, high = scopes->places.count;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (scopes->places.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Linkers move the code that they discard to address 0, 1, -1 or -2. */
static bool is_discarded(uint64_t start)
{
    return start + 2 <= 3;
}

static struct place *next_place(struct search *search)
{
    const struct scopes *scopes = search->scopes;

    while (search->next_place == scopes->places.count ||
           scopes->places.items[search->next_place].address >= search->end) {
        search->next_range = dwarf_ranges(search->die, search->next_range, &search->base,
                                          &search->start, &search->end);
        if (search->next_range <= 0)
            return NULL;
        search->next_place = is_discarded(search->start) ? scopes->places.count
                                                         : first_place_from(scopes, search->start);
    }
    return &scopes->places.items[search->next_place++];
}

/* Functions overlap where the linker has merged them, or where gold has discarded one and left it
 * at its offset in its section. One of them keeps the place, with what is inlined into it. */
static bool may_claim(const struct search *search, const struct place *place, uint32_t outer)
{
    const struct scope *all = search->scopes->all.items;
    uint32_t holder = place->scope;

    if (outer == NOT_FOUND)
        return !place->unit && (holder == NOT_FOUND || search->start == place->function_start);
    while (holder != NOT_FOUND && holder != outer)
        holder = all[holder].outer;
    return holder == outer;
}

/* Makes the DIE the innermost scope of its places. Returns its id, or NOT_FOUND if it has none. */
static uint32_t claim_places(struct scopes *scopes, Dwarf_Die *die, uint32_t outer)
{
    struct search search = {.scopes = scopes, .die = die};
    uint32_t id = NOT_FOUND;

    for (struct place *place; (place = next_place(&search));) {
        if (!may_claim(&search, place, outer))
            continue;
        if (id == NOT_FOUND && !die_has_origin(die)) {
            scopes->has_broken_references = true;
            break;
        }
        if (id == NOT_FOUND) {
            id = (uint32_t)scopes->all.count;
            array_push(&scopes->all, (struct scope){*die, outer});
        }
        place->scope = id;
    }
    return id;
}

static bool may_hold_functions(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* Returns false if the entries are damaged. */
static bool walk_children(struct scopes *scopes, Dwarf_Die *parent, uint32_t outer, int nesting)
{
    Dwarf_Die die;
    int end = nesting > MAX_NESTING ? 1 : dwarf_child(parent, &die);

    for (; end == 0; end = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        uint32_t inner = outer;
        if (tag == DW_TAG_subprogram) {
            /* Even one with no places: gcc puts a lambda's code inside its function's DIE. */
            inner = claim_places(scopes, &die, NOT_FOUND);
        } else if (tag == DW_TAG_inlined_subroutine) {
            inner = outer == NOT_FOUND ? NOT_FOUND : claim_places(scopes, &die, outer);
            if (inner == NOT_FOUND)
                continue;
        } else if (!may_hold_functions(tag)) {
            continue;
        }
        if (!walk_children(scopes, &die, inner, nesting + 1))
            return false;
    }
    return end > 0;
}

Dwarf_Die *scopes_function(const struct scopes *scopes, const struct place *place)
{
    Dwarf_Die *die = NULL;

    for (uint32_t id = place->scope; id != NOT_FOUND; id = scopes->all.items[id].outer)
        die = &scopes->all.items[id].die;
    return die;
}

/* Merged functions each leave their lines at the one address. A function's start where it does. */
static bool is_better_line(const struct scopes *scopes, const struct place *place,
                           const struct line_row *row)
{
    Dwarf_Die *function = scopes_function(scopes, place);
    const int64_t declared = function ? die_number(function, DW_AT_decl_line) : 0;

    return llabs(row->first_line - declared) < llabs(place->first_line - declared);
}

/* Returns how many places got their first line. */
static size_t find_lines(struct scopes *scopes, struct debug_info *info, Dwarf_Die *unit)
{
    struct line_program program;
    size_t count = 0;

    if (!dwarf_hasattr(unit, DW_AT_stmt_list))
        return 0;
    line_program_start(&program, info->sections.parts[DEBUG_LINE],
                       die_number(unit, DW_AT_stmt_list));
    for (struct line_row row; line_program_next(&program, &row);) {
        if (is_discarded(row.sequence_start))
            continue;
        for (size_t i = first_place_from(scopes, row.start);
             i < scopes->places.count && scopes->places.items[i].address < row.end; i++) {
            struct place *place = &scopes->places.items[i];
            if (place->unit && (place->unit != unit->cu || !is_better_line(scopes, place, &row)))
                continue;
            count += !place->unit;
            place->unit = unit->cu;
            place->file = row.file;
            place->line = row.line;
            place->first_line = row.first_line;
        }
    }
    if (program.code.failed)
        binary_note_flaw(info->binary, "a table in .debug_line is damaged");
    return count;
}

static bool has_open_places(struct scopes *scopes, Dwarf_Die *unit)
{
    struct search search = {.scopes = scopes, .die = unit};

    for (const struct place *place; (place = next_place(&search));) {
        if (!place->unit)
            return true;
    }
    return false;
}

void scopes_find(struct scopes *scopes, struct debug_info *info, const char *name)
{
    size_t done = 0;
    Dwarf_Die unit = {0}, functions;

    /* Not by .debug_aranges, which clang leaves out. */
    while (debug_info_next_unit(info, &unit)) {
        if (has_open_places(scopes, &unit)) {
            if (debug_info_functions(info, &unit, &functions) &&
                !walk_children(scopes, &functions, NOT_FOUND, 0))
                binary_note_flaw(info->binary, ".debug_info is damaged (%s)", dwarf_errmsg(-1));
            done += find_lines(scopes, info, &unit);
            progress_show("reading the debug information of", name,
                          (double)done / (double)scopes->places.count);
        }
    }
    if (scopes->has_broken_references)
        binary_note_flaw(info->binary,
                         "its DWARF refers to functions that it does not describe, as "
                         "after gcc -flto -gsplit-dwarf");
}
