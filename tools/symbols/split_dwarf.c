#include "symbols/split_dwarf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

static const char *text_of(Dwarf_Die *unit, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr(unit, name, &attribute));
}

static void keep_unit(struct store *store, const struct module *module, Dwarf_Die *unit)
{
    const char *folder = text_of(unit, DW_AT_comp_dir), *name = text_of(unit, DW_AT_dwo_name);
    char path[PATH_MAX];

    if (!name)
        name = text_of(unit, DW_AT_GNU_dwo_name);
    if (folder && name && snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path)
        store_keep_beside(store, module, path, name);
}

void split_dwarf_keep(struct store *store, const struct module *module, Elf *debug)
{
    GElf_Shdr header;
    Dwarf_Die unit;
    uint8_t type;

    /* Split units always have this section. Others may be large and compressed, and are let be. */
    if (!elf_section(debug, ".debug_addr", &header))
        return;
    Dwarf *dwarf = dwarf_begin_elf(debug, DWARF_C_READ, NULL);
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit, NULL) == 0;) {
        if (type == DW_UT_skeleton)
            keep_unit(store, module, &unit);
    }
    dwarf_end(dwarf);
}
