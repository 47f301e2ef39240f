#include "symbols/symbolizer.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "base/demangle.h"
#include "symbols/dwarf/die.h"
#include "symbols/elf/go_table.h"
#include "symbols/elf/machine.h"
#include "symbols/plt.h"
#include "symbols/scopes.h"

/* A function that has been met before, so that it is demangled once. */
struct known_function {
    const void *symbol; /* in a symbol table, or NULL for an inlined copy */
    const void *origin; /* its DWARF entry, or NULL */
    uint32_t function;
};

struct symbolizer {
    struct profile *profile;
    const char *module;
    struct dynamic dynamic;
    struct go_table go;
    struct symbol_table symbols;
    struct plt plt;
    struct scopes scopes;
    TABLE(struct known_function) known;
};

static uint32_t add_function(struct symbolizer *symbolizer, const char *symbol, const char *suffix,
                             Dwarf_Die *die)
{
    struct profile *profile = symbolizer->profile;
    /* In Go, main.cold is a function's own name. */
    const size_t length = symbolizer->go.is_go ? strlen(symbol) : symbol_stem_length(symbol);
    const char *stem = profile_bytes(profile, (struct bytes){symbol, length});
    char *demangled = symbol_demangle(stem);
    const char *name = demangled ? demangled : stem;
    char *whole = allocate(strlen(name) + strlen(suffix) + 1, 1);

    stpcpy(stpcpy(whole, name), suffix);
    const uint32_t function = profile_function(
        profile, (struct function){.name = whole,
                                   .module = symbolizer->module,
                                   .file = die ? die_file(profile, die, DW_AT_decl_file) : NULL,
                                   .symbol = demangled ? stem : NULL,
                                   .line = die ? die_number(die, DW_AT_decl_line) : 0});
    free(whole);
    free(demangled);
    return function;
}

/* Either `symbol` or `die` may be NULL. */
static uint32_t function_named(struct symbolizer *symbolizer, const char *symbol, Dwarf_Die *die)
{
    struct known_function known = {symbol, die ? die_origin(die).addr : NULL, 0};
    const uint32_t id = table_find(&symbolizer->known, &known, origin);

    if (id != NOT_FOUND)
        return symbolizer->known.items[id].function;
    const char *name = symbol ? symbol : die_symbol(symbolizer->profile, die);
    known.function = add_function(symbolizer, *name ? name : NAME_UNKNOWN, "", die);
    table_intern(&symbolizer->known, &known, origin);

    /* Inlined copies take this name too, since DWARF's may be an alias or lack the parameters. */
    known.symbol = NULL;
    if (die)
        table_intern(&symbolizer->known, &known, origin);
    return known.function;
}

static uint32_t function_unnamed(struct symbolizer *symbolizer, uint64_t address)
{
    char name[PATH_MAX];
    const struct extent function = eh_frame_up_to(&symbolizer->symbols.frames, address);

    if (address - function.start < function.size)
        snprintf(name, sizeof name, "%s+0x%" PRIx64, symbolizer->module, function.start);
    else
        snprintf(name, sizeof name, symbolizer->module[0] == '[' ? "%s" : "[%s]",
                 symbolizer->module);
    return profile_function(
        symbolizer->profile,
        (struct function){.name = name, .module = symbolizer->module, .kind = FUNCTION_UNNAMED});
}

/* Of functions that the linker merged, the inlined frames and lines are those of one, and so must
 * the name be. But a C library's __name is better known by its alias. */
static const char *symbol_at(const struct symbolizer *symbolizer, uint64_t address, Dwarf_Die *die)
{
    const struct symbol *best = symbol_table_find(&symbolizer->symbols, address);

    for (const struct symbol *alias = best;
         die && alias && symbol_table_alias(&symbolizer->symbols, best);
         alias = symbol_table_alias(&symbolizer->symbols, alias)) {
        if (die_is_named(die, alias->name) &&
            (alias->name[0] != '_' || symbol_is_mangled(alias->name)))
            return alias->name;
    }
    return best ? best->name : NULL;
}

/* The function that the place's instruction really belongs to, whatever is inlined there. */
static uint32_t real_function(struct symbolizer *symbolizer, const struct place *place)
{
    const char *stub_target = plt_find(&symbolizer->plt, &symbolizer->symbols, place->address);
    Dwarf_Die *die = scopes_function(&symbolizer->scopes, place);
    const char *symbol = symbol_at(symbolizer, place->address, die);
    const struct machine *machine = machine_of(symbolizer->dynamic.elf);

    if (stub_target)
        return add_function(symbolizer, stub_target, *stub_target ? "@plt" : "[plt]", NULL);
    if (symbol || die)
        return function_named(symbolizer, symbol, die);
    /* A caller is known by the byte before its return address, but nothing has called a handler. */
    if (machine && machine->is_signal_return(symbolizer->dynamic.elf, place->address + 1))
        return function_named(symbolizer, machine->signal_return_name, NULL);
    return function_unnamed(symbolizer, place->address);
}

/* The frame of a scope that is at the file and line in `frame`, with all the frames around it. */
static uint32_t frame_of(struct symbolizer *symbolizer, uint32_t scope_id, struct frame frame,
                         uint32_t real)
{
    struct scope *scope = scope_id == NOT_FOUND ? NULL : &symbolizer->scopes.all.items[scope_id];

    frame.function = real;
    if (scope && scope->outer != NOT_FOUND) {
        const struct frame call = {.file =
                                       die_file(symbolizer->profile, &scope->die, DW_AT_call_file),
                                   .line = die_number(&scope->die, DW_AT_call_line)};
        frame.function = function_named(symbolizer, NULL, &scope->die);
        frame.inlined_into = frame_of(symbolizer, scope->outer, call, real);
    }
    return profile_frame(symbolizer->profile, frame);
}

static void symbolize_places(struct symbolizer *symbolizer)
{
    id_array real = {0};

    /* All real functions first, so that their names are known when inlined copies are met. */
    FOR_EACH (place, &symbolizer->scopes.places)
        array_push(&real, real_function(symbolizer, place));
    for (size_t i = 0; i < real.count; i++) {
        const struct place *place = &symbolizer->scopes.places.items[i];
        const struct frame innermost = {
            .file = unit_file(symbolizer->profile, place->unit, place->file), .line = place->line};
        symbolizer->profile->locations.items[place->location].frame =
            frame_of(symbolizer, place->scope, innermost, real.items[i]);
    }
    array_free(&real);
}

/* The innermost frame at an address that Go's table has; else 0. */
static uint32_t go_frame_at(struct symbolizer *symbolizer, uint64_t address)
{
    struct go_frame frames[MAX_GO_FRAMES];
    uint32_t outer = 0;

    for (size_t i = go_table_find(&symbolizer->go, address, frames); i-- > 0;) {
        const uint32_t function =
            profile_function(symbolizer->profile, (struct function){.name = frames[i].function,
                                                                    .module = symbolizer->module,
                                                                    .file = frames[i].file,
                                                                    .line = frames[i].first_line});
        outer = profile_frame(symbolizer->profile,
                              (struct frame){frames[i].file, function, frames[i].line, outer});
    }
    return outer;
}

static void add_place(struct symbolizer *symbolizer, uint32_t location, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&symbolizer->symbols, address);

    array_push(&symbolizer->scopes.places,
               (struct place){.address = address,
                              .function_start = symbol ? symbol->start : 0,
                              .location = location,
                              .scope = NOT_FOUND});
}

void symbolize_locations(struct profile *profile, struct binary *binary, const char *module_name,
                         const unsigned *locations, size_t count)
{
    struct symbolizer symbolizer = {
        .profile = profile, .module = module_name, .dynamic = dynamic_of(binary->code)};
    struct debug_info info = {0};

    symbolizer.symbols = symbol_table_of(profile, binary, &symbolizer.dynamic);
    symbolizer.plt = plt_of(&symbolizer.dynamic);
    symbolizer.go = go_table_of(&symbolizer.dynamic);
    if (symbolizer.go.is_go && symbolizer.go.count == 0 && !binary->debug)
        binary_note_flaw(binary, "Go's table is damaged, or of a version that is not known");
    for (size_t i = 0; i < count; i++) {
        struct location *location = &profile->locations.items[locations[i]];
        location->frame = go_frame_at(&symbolizer, location->address);
        if (!location->frame)
            add_place(&symbolizer, locations[i], location->address);
    }
    if (symbolizer.scopes.places.count > 0 && debug_info_open(&info, binary))
        scopes_find(&symbolizer.scopes, &info, module_name);
    symbolize_places(&symbolizer);

    debug_info_close(&info);
    dynamic_free(&symbolizer.dynamic);
    array_free(&symbolizer.symbols.symbols);
    array_free(&symbolizer.plt.sections);
    array_free(&symbolizer.scopes.places);
    array_free(&symbolizer.scopes.all);
    table_free(&symbolizer.known);
}
