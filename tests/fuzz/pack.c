/* A pack, or else just its names, inflated: no mutation would get to them past the checksums. */
#include "import/pack.h"

#include "fuzz/support/exercise.h"
#include "symbols/packed.h"

static bool recognises_anything(struct bytes head)
{
    (void)head;
    return true;
}

static void sample_every_place(struct profile *profile, struct packed_symbols *names)
{
    struct pack_symbolizer symbolizer = {.profile = profile};
    id_array locations = {0};

    FOR_EACH (place, &names->places) {
        const uint32_t module = profile_module(profile, names->modules.items[place->module]);
        const uint32_t location = profile_location(
            profile, (struct location){.address = place->address, .module = module});
        const uint32_t stack = profile_stack(profile, 0, location);
        profile_add(profile, (struct sample){.value = 1e6, .count = 1, .stack = stack});
        array_push(&locations, location);
    }
    profile->packed_symbols = names;
    pack_symbolize(&symbolizer, locations.items, locations.count);
    profile->packed_symbols = NULL;
    pack_symbolizer_free(&symbolizer);
    array_free(&locations);
}

static bool read_pack(struct profile *profile, const struct source *source)
{
    void *data = allocate(source->size, 1);
    const struct bytes file = {data, fread(data, 1, source->size, source->file)};
    struct packed_symbols names = {0};
    pack_member_array members = {0};
    const bool ok = pack_recognises(file) ? pack_open(file, source->name, &members, &names)
                                          : pack_read_symbols(file, &names);

    if (ok)
        sample_every_place(profile, &names);
    array_free(&members);
    packed_symbols_free(&names);
    free(data);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise(&(struct importer){recognises_anything, read_pack}, (struct bytes){data, size});
    return 0;
}
