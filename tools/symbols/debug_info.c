#include "symbols/debug_info.h"

static struct debug_sections sections_of(struct debug_info *info, Elf *elf, bool is_split)
{
    const struct debug_sections sections = debug_sections_of(elf, is_split);

    if (*sections.problem.text)
        binary_note_flaw(info->binary, "%s", sections.problem.text);
    return sections;
}

static void join_shared_part(struct debug_info *info)
{
    struct binary *binary = info->binary;

    if (binary->shared.elf) {
        info->shared_sections = sections_of(info, binary->shared.elf, false);
        /* It may be only texts, and libdw wants more than that. */
        if (info->shared_sections.parts[DEBUG_INFO].size == 0)
            info->shared_sections.parts[DEBUG_INFO] = (struct bytes){"", 1};
        info->shared = debug_sections_begin(&info->shared_sections);
        dwarf_setalt(info->dwarf, info->shared);
    }
    info->has_only_lines = !info->shared && elf_shared_link(binary->debug).path;
}

bool debug_info_open(struct debug_info *info, struct binary *binary)
{
    info->binary = binary;
    if (!binary->debug)
        return false;
    info->sections = sections_of(info, binary->debug, false);
    info->dwarf = debug_sections_begin(&info->sections);
    if (info->dwarf)
        join_shared_part(info);
    else
        binary_note_flaw(binary, "its DWARF cannot be read (%s)", dwarf_errmsg(-1));
    return info->dwarf;
}

void debug_info_close(struct debug_info *info)
{
    FOR_EACH (unit, &info->split_units)
        split_unit_close(*unit);
    FOR_EACH (package, &info->packages)
        debug_sections_free(package);
    array_free(&info->split_units);
    array_free(&info->packages);
    elf_files_close(&info->package_files);
    debug_sections_end(info->dwarf);
    debug_sections_end(info->shared);
    debug_sections_free(&info->sections);
    debug_sections_free(&info->shared_sections);
}

bool debug_info_next_unit(struct debug_info *info, Dwarf_Die *unit)
{
    Dwarf_CU *cu = unit->cu;
    Dwarf_Half version;
    int end;

    while ((end = dwarf_get_units(info->dwarf, cu, &cu, &version, NULL, unit, NULL)) == 0) {
        if (!unit->addr)
            binary_note_flaw(info->binary, "a unit is of an unknown kind (DWARF %u)", version);
        else if (dwarf_tag(unit) == 0)
            binary_note_flaw(info->binary, ".debug_info does not agree with .debug_abbrev");
        else
            return true;
    }
    if (end < 0)
        binary_note_flaw(info->binary, ".debug_info is damaged (%s)", dwarf_errmsg(-1));
    return false;
}

static struct split_unit find_in_packages(struct debug_info *info, Dwarf_Die *skeleton)
{
    struct split_unit unit = {0};

    if (!info->has_packages) {
        info->package_files = split_dwarf_packages(&info->binary->split);
        FOR_EACH (file, &info->package_files)
            array_push(&info->packages, sections_of(info, file->elf, true));
        info->has_packages = true;
    }
    for (size_t i = 0; !unit.dwarf && i < info->packages.count; i++) {
        unit = split_unit_open(skeleton, &info->sections, &info->packages.items[i]);
        if (unit.dwarf && info->split_units.count == 0)
            split_dwarf_keep_file(&info->binary->split, info->package_files.items[i], NULL);
    }
    return unit;
}

static struct split_unit find_in_objects(struct debug_info *info, Dwarf_Die *skeleton)
{
    elf_file_array files = split_dwarf_objects(&info->binary->split, skeleton);
    struct split_unit unit = {0};

    for (size_t i = 0; !unit.dwarf && i < files.count; i++) {
        struct debug_sections sections = sections_of(info, files.items[i].elf, true);
        unit = split_unit_open(skeleton, &info->sections, &sections);
        if (unit.dwarf)
            split_dwarf_keep_file(&info->binary->split, files.items[i], skeleton);
        debug_sections_free(&sections);
    }
    if (!unit.dwarf)
        binary_note_flaw(info->binary, "%s %s. Point --symbols at a folder that holds it",
                         split_dwarf_name(skeleton),
                         files.count ? "is damaged or of another build" : "is missing");
    elf_files_close(&files);
    return unit;
}

bool debug_info_functions(struct debug_info *info, Dwarf_Die *unit, Dwarf_Die *functions)
{
    *functions = *unit;
    if (info->has_only_lines || !split_dwarf_name(unit))
        return !info->has_only_lines;

    struct split_unit split = find_in_packages(info, unit);
    if (!split.dwarf)
        split = find_in_objects(info, unit);
    /* Without it, the skeleton may still have the inlined calls (-fsplit-dwarf-inlining). */
    if (split.dwarf) {
        array_push(&info->split_units, split);
        *functions = split.die;
    }
    return true;
}
