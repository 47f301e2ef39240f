#include "symbols/scopes.h"

#include <dwarf.h>

#include "base/message.h"

enum { MAX_NESTING = 512 };

/* The places that lie in a DIE's ranges, one after another. */
struct search {
    struct scopes *scopes;
    Dwarf_Die *die;
    ptrdiff_t next_range;
    Dwarf_Addr base, end;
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

static struct place *next_place(struct search *search)
{
    const struct scopes *scopes = search->scopes;
    Dwarf_Addr start;

    while (search->next_place == scopes->places.count ||
           scopes->places.items[search->next_place].address >= search->end) {
        search->next_range =
            dwarf_ranges(search->die, search->next_range, &search->base, &start, &search->end);
        if (search->next_range <= 0)
            return NULL;
        /* Linkers move the code that they discard to address 0 or 1. */
        search->next_place = start > 1 ? first_place_from(scopes, start) : scopes->places.count;
    }
    return &scopes->places.items[search->next_place++];
}

/* Makes the DIE the innermost scope of its places. Returns its id, or NOT_FOUND if it has none. */
static uint32_t claim_places(struct scopes *scopes, Dwarf_Die *die, uint32_t outer)
{
    struct search search = {.scopes = scopes, .die = die};
    uint32_t id = NOT_FOUND;

    for (struct place *place; (place = next_place(&search));) {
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

static void walk_children(struct scopes *scopes, Dwarf_Die *parent, uint32_t outer, int nesting)
{
    Dwarf_Die die;

    if (nesting > MAX_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram) {
            /* Even one with no places: gcc puts a lambda's code inside its function's DIE. */
            walk_children(scopes, &die, claim_places(scopes, &die, NOT_FOUND), nesting + 1);
        } else if (tag == DW_TAG_inlined_subroutine && outer != NOT_FOUND) {
            const uint32_t id = claim_places(scopes, &die, outer);
            if (id != NOT_FOUND)
                walk_children(scopes, &die, id, nesting + 1);
        } else if (may_hold_functions(tag)) {
            walk_children(scopes, &die, outer, nesting + 1);
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

void scopes_find(struct scopes *scopes, Dwarf *dwarf, const char *name)
{
    size_t done = 0;
    uint8_t type;
    Dwarf_Die unit, split;

    /* Not by .debug_aranges, which clang leaves out. */
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit, NULL) == 0;) {
        struct search search = {.scopes = scopes, .die = &unit};
        const size_t before = done;

        for (struct place *place; (place = next_place(&search));) {
            if (!place->line) {
                place->line = dwarf_getsrc_die(&unit, place->address);
                place->unit = cu;
                done++;
            }
        }
        if (done == before)
            continue;
        const bool is_split = type == DW_UT_skeleton &&
                              dwarf_cu_info(cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 &&
                              split.addr;
        walk_children(scopes, is_split ? &split : &unit, NOT_FOUND, 0);
        progress_show("reading the debug information of", name,
                      (double)done / (double)scopes->places.count);
    }
}
