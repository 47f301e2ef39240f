#include "symbols/dwarf/split_dwarf.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "symbols/dwarf/debug_sections.h"
#include "symbols/dwarf/die.h"

#define KEPT_PACKAGE "units.dwp"

const char *split_dwarf_name(Dwarf_Die *unit)
{
    Dwarf_Attribute name;

    return dwarf_attr(unit, DW_AT_dwo_name, &name) || dwarf_attr(unit, DW_AT_GNU_dwo_name, &name)
               ? dwarf_formstring(&name)
               : NULL;
}

uint64_t split_dwarf_id(Dwarf_Die *unit)
{
    uint64_t id = 0;

    dwarf_cu_info(unit->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    return id;
}

static struct phrase kept_name(Dwarf_Die *skeleton)
{
    return phrase_of("%016" PRIx64 ".dwo", split_dwarf_id(skeleton));
}

static void add(elf_file_array *files, struct elf_file file)
{
    if (file.elf)
        array_push(files, file);
}

static struct elf_file open_as_built(Dwarf_Die *skeleton)
{
    const char *name = split_dwarf_name(skeleton), *folder = die_text(skeleton, DW_AT_comp_dir);

    return *name == '/' || !folder ? elf_file_open(name) : elf_file_open_at("%s/%s", folder, name);
}

static elf_file_array installed_packages(const struct split_search *search)
{
    elf_file_array files = {0};
    char *debug = elf_file_path(search->debug);

    add(&files, elf_file_open_at("%s.dwp", search->module->path));
    if (debug && strcmp(debug, search->module->path) != 0)
        add(&files, elf_file_open_at("%s.dwp", debug));
    add(&files, elf_file_open_at(SYSTEM_DEBUG_FOLDER "%s.dwp", search->module->path));
    free(debug);
    return files;
}

elf_file_array split_dwarf_packages(const struct split_search *search)
{
    elf_file_array files = installed_packages(search);

    FOR_EACH (file, &search->catalogue->files) {
        if (text_ends_with(file->path, ".dwp"))
            add(&files, elf_file_open(file->path));
    }
    add(&files, cache_open_beside(search->cache, search->module, KEPT_PACKAGE));
    return files;
}

elf_file_array split_dwarf_objects(const struct split_search *search, Dwarf_Die *skeleton)
{
    const char *name = split_dwarf_name(skeleton);
    elf_file_array files = {0};

    add(&files, open_as_built(skeleton));
    add(&files, elf_file_open_beside(search->debug, name));
    add(&files, elf_file_open_beside(search->debug, text_base_name(name)));
    FOR_EACH (file, &search->catalogue->files) {
        if (strcmp(text_base_name(file->path), text_base_name(name)) == 0)
            add(&files, elf_file_open(file->path));
    }
    add(&files, cache_open_beside(search->cache, search->module, kept_name(skeleton).text));
    return files;
}

void split_dwarf_keep_file(const struct split_search *search, struct elf_file file,
                           Dwarf_Die *skeleton)
{
    const struct phrase name = skeleton ? kept_name(skeleton) : phrase_of(KEPT_PACKAGE);
    const struct elf_file kept = cache_open_beside(search->cache, search->module, name.text);

    /* A copy of another size is of another build, or is cut short. */
    if (file.elf &&
        (!kept.elf || lseek(kept.descriptor, 0, SEEK_END) != lseek(file.descriptor, 0, SEEK_END)))
        cache_keep_beside(search->cache, search->module, file, name.text);
    elf_file_close(kept);
}

static void keep_objects(const struct split_search *search)
{
    struct debug_sections sections = debug_sections_of(search->debug.elf, false);
    Dwarf *dwarf = debug_sections_begin(&sections);
    Dwarf_Die unit;

    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;) {
        if (unit.addr && split_dwarf_name(&unit)) {
            const struct elf_file file = open_as_built(&unit);
            split_dwarf_keep_file(search, file, &unit);
            elf_file_close(file);
        }
    }
    debug_sections_end(dwarf);
    debug_sections_free(&sections);
}

void split_dwarf_keep(const struct split_search *search)
{
    GElf_Shdr header;

    /* Split units always have this section. Others may be large and compressed, and are let be. */
    if (!elf_section(search->debug.elf, ".debug_addr", &header))
        return;
    elf_file_array packages = installed_packages(search);
    if (packages.count > 0)
        split_dwarf_keep_file(search, packages.items[0], NULL);
    elf_files_close(&packages);
    keep_objects(search);
}
