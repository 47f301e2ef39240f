#include "symbols/namer.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "base/demangle.h"
#include "symbols/die.h"
#include "symbols/go_table.h"
#include "symbols/plt.h"
#include "symbols/scopes.h"

/* A function that has been met before, so that it is demangled once. */
struct known_function {
    const void *symbol; /* in a symbol table, or NULL for an inlined copy */
    const void *origin; /* its DWARF entry, or NULL */
    uint32_t function;
};

struct namer {
    struct profile *profile;
    const char *module;
    struct dynamic dynamic;
    struct go_table go;
    struct symbol_table symbols;
    struct plt plt;
    struct scopes scopes;
    TABLE(struct known_function) known;
};

static uint32_t add_function(struct namer *namer, const char *symbol, const char *suffix,
                             Dwarf_Die *die)
{
    struct profile *profile = namer->profile;
    /* In Go, main.cold is a function's own name. */
    const size_t length = namer->go.is_go ? strlen(symbol) : symbol_stem_length(symbol);
    const char *stem = profile_bytes(profile, (struct bytes){symbol, length});
    char *demangled = symbol_demangle(stem);
    const char *name = demangled ? demangled : stem;
    char *whole = allocate(strlen(name) + strlen(suffix) + 1, 1);

    stpcpy(stpcpy(whole, name), suffix);
    const uint32_t function = profile_function(
        profile, (struct function){.name = whole,
                                   .module = namer->module,
                                   .file = die ? die_file(profile, die, DW_AT_decl_file) : NULL,
                                   .symbol = demangled ? stem : NULL,
                                   .line = die ? die_number(die, DW_AT_decl_line) : 0});
    free(whole);
    free(demangled);
    return function;
}

/* Either `symbol` or `die` may be NULL. */
static uint32_t function_named(struct namer *namer, const char *symbol, Dwarf_Die *die)
{
    struct known_function known = {symbol, die ? die_origin(die).addr : NULL, 0};
    const uint32_t id = table_find(&namer->known, &known, origin);

    if (id != NOT_FOUND)
        return namer->known.items[id].function;
    const char *name = symbol ? symbol : die_symbol(namer->profile, die);
    known.function = add_function(namer, *name ? name : NAME_UNKNOWN, "", die);
    table_intern(&namer->known, &known, origin);

    /* Inlined copies take this name too, since DWARF's may be an alias or lack the parameters. */
    known.symbol = NULL;
    if (die)
        table_intern(&namer->known, &known, origin);
    return known.function;
}

static uint32_t function_unnamed(struct namer *namer, uint64_t address)
{
    char name[PATH_MAX];
    uint64_t start;

    if (eh_frame_find(&namer->symbols.frames, address, &start))
        snprintf(name, sizeof name, "%s+0x%" PRIx64, namer->module, start);
    else
        snprintf(name, sizeof name, namer->module[0] == '[' ? "%s" : "[%s]", namer->module);
    return profile_function(
        namer->profile,
        (struct function){.name = name, .module = namer->module, .kind = FUNCTION_UNNAMED});
}

/* The function that the place's instruction really belongs to, whatever is inlined there. */
static uint32_t real_function(struct namer *namer, const struct place *place)
{
    const char *stub_target = plt_find(&namer->plt, &namer->symbols, place->address);
    const char *symbol = symbol_table_find(&namer->symbols, place->address);
    Dwarf_Die *die = NULL;

    if (stub_target)
        return add_function(namer, stub_target, *stub_target ? "@plt" : "[plt]", NULL);
    for (uint32_t id = place->scope; id != NOT_FOUND; id = namer->scopes.all.items[id].outer)
        die = &namer->scopes.all.items[id].die;
    return symbol || die ? function_named(namer, symbol, die)
                         : function_unnamed(namer, place->address);
}

/* The frame of a scope that is at the file and line in `frame`, with all the frames around it. */
static uint32_t frame_of(struct namer *namer, uint32_t scope_id, struct frame frame, uint32_t real)
{
    struct scope *scope = scope_id == NOT_FOUND ? NULL : &namer->scopes.all.items[scope_id];

    frame.function = real;
    if (scope && scope->outer != NOT_FOUND) {
        const struct frame call = {.file = die_file(namer->profile, &scope->die, DW_AT_call_file),
                                   .line = die_number(&scope->die, DW_AT_call_line)};
        frame.function = function_named(namer, NULL, &scope->die);
        frame.inlined_into = frame_of(namer, scope->outer, call, real);
    }
    return profile_frame(namer->profile, frame);
}

static void name_places(struct namer *namer)
{
    id_array real = {0};

    /* All real functions first, so that their names are known when inlined copies are met. */
    FOR_EACH (place, &namer->scopes.places)
        array_push(&real, real_function(namer, place));
    for (size_t i = 0; i < real.count; i++) {
        const struct place *place = &namer->scopes.places.items[i];
        int line = 0;
        dwarf_lineno(place->line, &line);
        const struct frame innermost = {
            .file = unit_path(namer->profile, place->unit, dwarf_linesrc(place->line, NULL, NULL)),
            .line = (uint32_t)line};
        namer->profile->locations.items[place->location].frame =
            frame_of(namer, place->scope, innermost, real.items[i]);
    }
    array_free(&real);
}

/* The innermost frame at an address that Go's table has; else 0. */
static uint32_t go_frame_at(struct namer *namer, uint64_t address)
{
    struct go_frame frames[MAX_GO_FRAMES];
    uint32_t outer = 0;

    for (size_t i = go_table_find(&namer->go, address, frames); i-- > 0;) {
        const uint32_t function =
            profile_function(namer->profile, (struct function){.name = frames[i].function,
                                                               .module = namer->module,
                                                               .file = frames[i].file,
                                                               .line = frames[i].first_line});
        outer = profile_frame(namer->profile,
                              (struct frame){frames[i].file, function, frames[i].line, outer});
    }
    return outer;
}

void name_locations(struct profile *profile, const struct binary *binary, const char *module_name,
                    const unsigned *locations, size_t count)
{
    struct namer namer = {
        .profile = profile,
        .module = module_name,
        .dynamic = dynamic_of(binary->code),
        .symbols = symbol_table_of(binary),
        .plt = plt_of(binary->code),
    };

    namer.go = go_table_of(&namer.dynamic);
    for (size_t i = 0; i < count; i++) {
        struct location *location = &profile->locations.items[locations[i]];
        location->frame = go_frame_at(&namer, location->address);
        if (!location->frame)
            array_push(&namer.scopes.places, (struct place){.address = location->address,
                                                            .location = locations[i],
                                                            .scope = NOT_FOUND});
    }
    Dwarf *dwarf = binary->debug ? dwarf_begin_elf(binary->debug, DWARF_C_READ, NULL) : NULL;
    if (dwarf)
        scopes_find(&namer.scopes, dwarf, module_name);
    name_places(&namer);

    dwarf_end(dwarf);
    dynamic_free(&namer.dynamic);
    array_free(&namer.symbols.symbols);
    array_free(&namer.plt.sections);
    array_free(&namer.scopes.places);
    array_free(&namer.scopes.all);
    table_free(&namer.known);
}
