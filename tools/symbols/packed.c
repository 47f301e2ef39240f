#include "symbols/packed.h"

#include "format/sink.h"

const struct packed_place *packed_find(const struct packed_namer *namer, uint32_t location)
{
    struct packed_symbols *names = namer->profile->packed_symbols;
    const struct location *wanted = &namer->profile->locations.items[location];
    struct module module = namer->profile->modules.items[wanted->module];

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

bool packed_is_unnamed(const struct packed_namer *namer, const struct packed_place *place)
{
    const struct packed_symbols *names = namer->profile->packed_symbols;

    return names->functions.items[names->frames.items[place->frame].function].kind ==
           FUNCTION_UNNAMED;
}

static uint32_t copy_function(struct packed_namer *namer, uint32_t id)
{
    if (!namer->functions[id])
        namer->functions[id] =
            profile_function(namer->profile, namer->profile->packed_symbols->functions.items[id]);
    return namer->functions[id];
}

static uint32_t copy_frame(struct packed_namer *namer, uint32_t id)
{
    struct frame frame = namer->profile->packed_symbols->frames.items[id];

    if (id && !namer->frames[id]) {
        frame.function = copy_function(namer, frame.function);
        frame.inlined_into = copy_frame(namer, frame.inlined_into);
        namer->frames[id] = profile_frame(namer->profile, frame);
    }
    return namer->frames[id];
}

void packed_name_locations(struct packed_namer *namer, const unsigned *locations, size_t count)
{
    const struct packed_symbols *names = namer->profile->packed_symbols;

    if (!names)
        return;
    if (!namer->frames) {
        namer->functions = allocate(names->functions.count + 1, sizeof *namer->functions);
        namer->frames = allocate(names->frames.count + 1, sizeof *namer->frames);
    }
    /* Real functions first, as from a binary, so that ids and with them ties fall the same way. */
    for (size_t i = 0; i < count; i++) {
        const struct packed_place *place = packed_find(namer, locations[i]);
        for (uint32_t id = place ? place->frame : 0; id;
             id = names->frames.items[id].inlined_into) {
            if (!names->frames.items[id].inlined_into)
                copy_function(namer, names->frames.items[id].function);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const struct packed_place *place = packed_find(namer, locations[i]);
        if (place) {
            const uint32_t frame = copy_frame(namer, place->frame);
            namer->profile->locations.items[locations[i]].frame = frame;
            namer->profile->locations.items[locations[i]].address += place->shift;
        }
    }
}

void packed_namer_free(struct packed_namer *namer)
{
    free(namer->functions);
    free(namer->frames);
}
