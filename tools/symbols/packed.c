#include "symbols/packed.h"

#include "format/sink.h"

const struct packed_place *packed_find(const struct pack_symbolizer *symbolizer, uint32_t location)
{
    struct packed_symbols *names = symbolizer->profile->packed_symbols;
    const struct location *wanted = &symbolizer->profile->locations.items[location];
    struct module module = symbolizer->profile->modules.items[wanted->module];

    if (!names || names->places.count == 0 || wanted->frame)
        return NULL;
    module.path = pool_intern(&names->texts, bytes_of_text(module.path));
    module.build_id = pool_intern(&names->texts, bytes_of_text(module.build_id));
    const struct packed_place key = {.address = wanted->address,
                                     .module =
                                         table_find(&names->modules, &module, has_file_offsets)};
    const uint32_t id = table_find(&names->places, &key, module);
    return id == NOT_FOUND ? NULL : &names->places.items[id];
}

bool packed_is_unnamed(const struct pack_symbolizer *symbolizer, const struct packed_place *place)
{
    const struct packed_symbols *names = symbolizer->profile->packed_symbols;

    return names->functions.items[names->frames.items[place->frame].function].kind ==
           FUNCTION_UNNAMED;
}

static uint32_t copy_function(struct pack_symbolizer *symbolizer, uint32_t id)
{
    if (!symbolizer->functions[id])
        symbolizer->functions[id] = profile_function(
            symbolizer->profile, symbolizer->profile->packed_symbols->functions.items[id]);
    return symbolizer->functions[id];
}

static uint32_t copy_frame(struct pack_symbolizer *symbolizer, uint32_t id)
{
    struct frame frame = symbolizer->profile->packed_symbols->frames.items[id];

    if (id && !symbolizer->frames[id]) {
        frame.function = copy_function(symbolizer, frame.function);
        frame.inlined_into = copy_frame(symbolizer, frame.inlined_into);
        symbolizer->frames[id] = profile_frame(symbolizer->profile, frame);
    }
    return symbolizer->frames[id];
}

static void copy_code_place(struct module *module, const struct module *packed)
{
    if (module->code_address != 0)
        return;
    module->code_address = packed->code_address;
    module->code_offset = packed->code_offset;
}

void pack_symbolize(struct pack_symbolizer *symbolizer, const unsigned *locations, size_t count)
{
    const struct packed_symbols *names = symbolizer->profile->packed_symbols;

    if (!names)
        return;
    if (!symbolizer->frames) {
        symbolizer->functions = allocate(names->functions.count + 1, sizeof *symbolizer->functions);
        symbolizer->frames = allocate(names->frames.count + 1, sizeof *symbolizer->frames);
    }
    /* Real functions first, as from a binary, so that ids and with them ties fall the same way. */
    for (size_t i = 0; i < count; i++) {
        const struct packed_place *place = packed_find(symbolizer, locations[i]);
        for (uint32_t id = place ? place->frame : 0; id;
             id = names->frames.items[id].inlined_into) {
            if (!names->frames.items[id].inlined_into)
                copy_function(symbolizer, names->frames.items[id].function);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const struct packed_place *place = packed_find(symbolizer, locations[i]);
        if (place) {
            const uint32_t frame = copy_frame(symbolizer, place->frame);
            struct location *location = &symbolizer->profile->locations.items[locations[i]];
            location->frame = frame;
            location->address += place->shift;
            copy_code_place(&symbolizer->profile->modules.items[location->module],
                            &names->modules.items[place->module]);
        }
    }
}

void pack_symbolizer_free(struct pack_symbolizer *symbolizer)
{
    free(symbolizer->functions);
    free(symbolizer->frames);
}
