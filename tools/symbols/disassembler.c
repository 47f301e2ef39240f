#include "symbols/disassembler.h"

#include <inttypes.h>

#include "base/message.h"
#include "symbols/elf/go_table.h"
#include "symbols/objdump.h"
#include "symbols/symbol_table.h"
#include "symbols/symbolizer.h"

/* The work on one binary. */
struct disassembler {
    struct disassembly *code;
    const struct module *module;
    uint32_t module_id; /* in code->symbols */
    struct binary binary;
    struct symbol_table symbols;
    struct go_table go;
    id_array locations;
};

static struct extent extent_around(const struct disassembler *work, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&work->symbols, address);
    uint64_t go_start = 0;
    const uint64_t go_size = go_table_bounds(&work->go, address, &go_start);
    const struct extent extents[] = {
        symbol ? (struct extent){symbol->start, symbol->size} : (struct extent){0},
        {go_start, go_size},
        eh_frame_up_to(&work->symbols.frames, address),
        symbol ? (struct extent){symbol->start, symbol->limit - symbol->start} : (struct extent){0},
    };

    for (size_t i = 0; i < LENGTH(extents); i++) {
        if (address - extents[i].start < extents[i].size)
            return extents[i];
    }
    return (struct extent){0};
}

static uint32_t location_at(struct disassembler *work, uint64_t address)
{
    struct profile *symbols = &work->code->symbols;
    const size_t known = symbols->locations.count;
    const uint32_t id =
        profile_location(symbols, (struct location){.address = address, .module = work->module_id});

    if (id == known)
        array_push(&work->locations, id);
    return id;
}

/* Takes the totals that lie in it off the front of `totals`. */
static bool add_routine(struct disassembler *work, struct extent extent, address_totals *totals)
{
    struct routine routine = {work->module->path, extent.start, .end = extent.start + extent.size};
    objdump_lines lines = {0};

    if (!objdump_run(work->binary.code, extent.start, extent.size, &lines,
                     &work->code->symbols.texts.arena))
        return false;
    FOR_EACH (line, &lines) {
        const uint64_t end = line + 1 < lines.items + lines.count ? line[1].address : routine.end;
        struct instruction instruction = {
            line->address, line->text, location_at(work, line->address),
            .target = line->target ? location_at(work, line->target) : 0};
        for (; totals->count > 0 && totals->items->address < end;
             totals->items++, totals->count--) {
            amount_add(&instruction.self, totals->items->self);
            amount_add(&instruction.beneath, totals->items->beneath);
        }
        routine.value += instruction.self.value + instruction.beneath.value;
        array_push(&routine.instructions, instruction);
    }
    array_push(&work->code->routines, routine);
    array_free(&lines);
    return true;
}

static int by_address(const void *a, const void *b, void *locations)
{
    return ORDER(((struct location *)locations)[*(const unsigned *)a].address,
                 ((struct location *)locations)[*(const unsigned *)b].address);
}

static bool add_routines(struct disassembler *work, address_totals totals)
{
    struct profile *symbols = &work->code->symbols;
    struct dynamic dynamic = dynamic_of(work->binary.code);
    bool ok = true;

    work->symbols = symbol_table_of(symbols, &work->binary, &dynamic);
    work->go = go_table_of(&dynamic);
    while (ok && totals.count > 0) {
        const struct extent extent = extent_around(work, totals.items->address);
        ok = extent.size > 0
                 ? add_routine(work, extent, &totals)
                 : complain("no symbol or unwind table says where the function at "
                            "0x%" PRIx64 " of %s starts; point --symbols at its debug file",
                            totals.items->address, work->module->path);
    }
    array_sort(&work->locations, by_address, symbols->locations.items);
    symbolize_locations(symbols, &work->binary,
                        profile_text(symbols, text_base_name(work->module->path)),
                        work->locations.items, work->locations.count);
    array_free(&work->symbols.symbols);
    dynamic_free(&dynamic);
    return ok;
}

static bool add_module(struct disassembly *code, struct binary_finder *finder,
                       const struct module *module, address_totals totals)
{
    struct disassembler work = {
        code, module, profile_module(&code->symbols, (struct module){.path = module->path}),
        .binary = binary_open(finder, module)};
    const bool ok = work.binary.code
                        ? add_routines(&work, totals)
                        : complain("%s %s, so its instructions cannot be shown. Point --symbols "
                                   "at a folder that holds the old binary",
                                   module->path, work.binary.problem.text);

    binary_close(&work.binary);
    array_free(&work.locations);
    return ok;
}

bool disassemble_around(struct disassembly *code, const struct profile *profile,
                        const address_totals *totals, const struct symbol_options *options)
{
    struct binary_finder finder = {.options = options, .end_ns = profile->recording.end_ns};
    bool ok = true;

    *code = (struct disassembly){0};
    profile_init(&code->symbols);
    for (size_t first = 0, end = 0; ok && first < totals->count; first = end) {
        const uint32_t module = totals->items[first].module;
        while (end < totals->count && totals->items[end].module == module)
            end++;
        ok = add_module(code, &finder, &profile->modules.items[module],
                        (address_totals){.items = totals->items + first, .count = end - first});
    }
    binary_finder_free(&finder);
    return ok;
}

void disassembly_free(struct disassembly *code)
{
    FOR_EACH (routine, &code->routines)
        array_free(&routine->instructions);
    array_free(&code->routines);
    profile_free(&code->symbols);
}
