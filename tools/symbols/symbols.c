#include "symbols/symbols.h"

#include <string.h>

#include "base/message.h"
#include "symbols/namer.h"

/* A run of `configure` leaves hundreds of binaries that are gone. */
enum { MOST_WARNINGS = 5 };

static int by_module_then_address(const void *a, const void *b, void *locations)
{
    const struct location *first = (struct location *)locations + *(const unsigned *)a;
    const struct location *second = (struct location *)locations + *(const unsigned *)b;

    return first->module != second->module ? ORDER(first->module, second->module)
                                           : ORDER(first->address, second->address);
}

static void warn_of_missing(struct profile *profile, const struct module *module,
                            const struct binary *binary)
{
    const bool is_vdso = strcmp(module->path, VDSO_PATH) == 0;

    profile_warn(profile, "%s %s, so its functions have no names%s", module->path,
                 binary->problem.text,
                 is_vdso ? "" : ". Point --symbols at a folder that holds the old binary");
}

/* Only the binary itself knows its offsets. A debug file alone would give wrong names. */
static void offsets_to_addresses(struct profile *profile, struct binary *binary,
                                 const unsigned *locations, size_t count)
{
    if (!binary->code) {
        binary_close(binary);
        *binary = (struct binary){.problem = binary->problem};
    }
    for (size_t i = 0; binary->code && i < count; i++) {
        uint64_t *address = &profile->locations.items[locations[i]].address;
        *address = elf_address_of_offset(binary->code, *address);
    }
}

void symbols_resolve(struct profile *profile, const struct symbol_options *options)
{
    const struct location *locations = profile->locations.items;
    struct binary_finder finder = {.options = options, .end_ns = profile->end_ns};
    id_array nameless = {0};
    int missing = 0;

    for (unsigned id = 1; id < profile->locations.count; id++) {
        if (locations[id].frame == 0)
            array_push(&nameless, id);
    }
    array_sort(&nameless, by_module_then_address, profile->locations.items);

    for (size_t first = 0, end = 0; first < nameless.count; first = end) {
        const uint32_t id = locations[nameless.items[first]].module;
        struct module *module = &profile->modules.items[id];
        const char *name = *module->path ? text_base_name(module->path) : NAME_UNKNOWN;
        while (end < nameless.count && locations[nameless.items[end]].module == id)
            end++;

        progress_show("naming the functions of", name, (double)first / (double)nameless.count);
        struct binary binary = binary_open(&finder, module);
        if (module->has_file_offsets)
            offsets_to_addresses(profile, &binary, nameless.items + first, end - first);
        module->has_lost_names = binary.files.count == 0 && *module->path;
        if (module->has_lost_names && ++missing <= MOST_WARNINGS)
            warn_of_missing(profile, module, &binary);
        name_locations(profile, &binary, name, nameless.items + first, end - first);
        binary_close(&binary);
    }
    if (missing > MOST_WARNINGS)
        profile_warn(profile, "%d more binaries are gone or have changed", missing - MOST_WARNINGS);
    binary_finder_free(&finder);
    array_free(&nameless);
}
