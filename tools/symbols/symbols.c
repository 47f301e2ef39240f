#include "symbols/symbols.h"

#include <string.h>

#include "base/message.h"
#include "symbols/packed.h"
#include "symbols/symbolizer.h"

/* A run of `configure` leaves hundreds of binaries that are missing. So those with one kind of
 * trouble share a warning, which explains the one that has the most addresses in the profile. */
struct trouble {
    size_t binaries, most_addresses;
    const char *path, *cause, *remedy; /* of that one */
};

struct resolver {
    struct profile *profile;
    struct binary_finder finder;
    struct pack_symbolizer packed;
    struct trouble missing, flawed;
};

static int by_module_then_address(const void *a, const void *b, void *locations)
{
    const struct location *first = (struct location *)locations + *(const unsigned *)a;
    const struct location *second = (struct location *)locations + *(const unsigned *)b;

    return first->module != second->module ? ORDER(first->module, second->module)
                                           : ORDER(first->address, second->address);
}

static void add_trouble(struct trouble *all, struct trouble one)
{
    const size_t binaries = all->binaries + 1;

    if (one.most_addresses >= all->most_addresses)
        *all = one;
    all->binaries = binaries;
}

static struct trouble missing_binary(struct profile *profile, const struct module *module,
                                     const struct binary *binary, size_t addresses)
{
    const struct phrase cause =
        phrase_of("%s, so %s", binary->problem.text,
                  module->last_export ? "only its exported functions have symbols"
                                      : "its functions have no symbols");
    const char *remedy = strcmp(module->path, VDSO_PATH) == 0
                             ? ""
                             : ". Point --symbols at a folder that holds the old binary, or run "
                               "`sampler pack` where it is";

    return (struct trouble){1, addresses, module->path, profile_text(profile, cause.text), remedy};
}

static void warn_of_trouble(struct profile *profile, const struct trouble *trouble,
                            const char *verb, const char *others_too)
{
    if (trouble->binaries == 0)
        return;
    const struct phrase others =
        phrase_of(". In all, %zu binaries %s", trouble->binaries, others_too);
    profile_warn(profile, "%s %s%s%s%s", trouble->path, verb, trouble->cause, trouble->remedy,
                 trouble->binaries > 1 ? others.text : "");
}

/* Only the binary itself knows its offsets. A debug file alone would give wrong names. */
static void offsets_to_addresses(struct profile *profile, struct binary *binary,
                                 const unsigned *locations, size_t count)
{
    if (!binary->code) {
        binary_close(binary);
        *binary = (struct binary){.split = binary->split, .problem = binary->problem};
    }
    for (size_t i = 0; binary->code && i < count; i++) {
        uint64_t *address = &profile->locations.items[locations[i]].address;
        *address = elf_address_of_offset(binary->code, *address);
    }
}

static void find_code(struct module *module, Elf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
            const uint64_t lead = segment.p_align ? segment.p_vaddr % segment.p_align : 0;
            module->code_address = segment.p_vaddr - lead;
            module->code_offset = segment.p_offset - lead;
            return;
        }
    }
}

/* Those that no pack names. With `wants_better`, also those that it has only an offset for. */
static id_array left_for_binary(const struct resolver *resolver, const unsigned *locations,
                                size_t count, bool wants_better)
{
    id_array left = {0};

    for (size_t i = 0; i < count; i++) {
        const struct packed_place *place = packed_find(&resolver->packed, locations[i]);
        if (!place || (wants_better && packed_is_unnamed(&resolver->packed, place)))
            array_push(&left, locations[i]);
    }
    return left;
}

static void symbolize_from_binary(struct resolver *resolver, struct module *module,
                                  const char *name, const unsigned *locations, size_t count)
{
    const struct symbol_options *options = resolver->finder.options;
    id_array left = left_for_binary(resolver, locations, count,
                                    options->folders.count > 0 || options->may_download);

    if (left.count == 0)
        return;
    struct binary binary = binary_open(&resolver->finder, module);
    find_code(module, binary.code);
    if (module->has_file_offsets)
        offsets_to_addresses(resolver->profile, &binary, left.items, left.count);
    if (binary.files.count == 0) {
        array_free(&left);
        left = left_for_binary(resolver, locations, count, false);
        module->has_lost_names = left.count > 0 && *module->path;
    }
    if (module->has_lost_names)
        add_trouble(&resolver->missing,
                    missing_binary(resolver->profile, module, &binary, left.count));
    symbolize_locations(resolver->profile, &binary, name, left.items, left.count);
    if (binary.flaw)
        add_trouble(&resolver->flawed,
                    (struct trouble){1, left.count, module->path,
                                     profile_text(resolver->profile, binary.flaw), ""});
    binary_close(&binary);
    array_free(&left);
}

void symbols_resolve(struct profile *profile, const struct symbol_options *options)
{
    const struct location *locations = profile->locations.items;
    struct resolver resolver = {.profile = profile,
                                .finder = {.options = options, .end_ns = profile->recording.end_ns},
                                .packed = {.profile = profile}};
    id_array nameless = {0};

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

        progress_show("symbolizing", name, (double)first / (double)nameless.count);
        symbolize_from_binary(&resolver, module, name, nameless.items + first, end - first);
        pack_symbolize(&resolver.packed, nameless.items + first, end - first);
    }
    warn_of_trouble(profile, &resolver.missing, "", "are missing or have changed");
    warn_of_trouble(profile, &resolver.flawed, "may lack symbols, lines or inlined functions: ",
                    "have debug information that cannot be read");
    profile->packed_symbols = NULL;
    pack_symbolizer_free(&resolver.packed);
    binary_finder_free(&resolver.finder);
    array_free(&nameless);
}
