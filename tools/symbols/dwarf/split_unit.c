/* libdw finds a split unit only at the path that its skeleton names, and before 0.191 never in a
 * package. So the unit is written to a file in memory, and a copy of the skeleton names that. */
#include "symbols/dwarf/split_unit.h"

#include <dwarf.h>
#include <unistd.h>

#include "format/sink.h"
#include "symbols/dwarf/die.h"
#include "symbols/dwarf/split_dwarf.h"

enum { SKELETON_BYTES = PATH_MAX + 256, ABBREVIATION_BYTES = 64, STR_OFFSETS_HEADER_BYTES = 8 };

static uint64_t entry_at(struct bytes table, uint64_t index, size_t size)
{
    struct cursor cursor = cursor_over(table);

    cursor_take(&cursor, index * size);
    return cursor_fixed(&cursor, size);
}

static enum debug_part part_of_column(uint64_t column, uint64_t version)
{
    return column == DW_SECT_INFO                       ? DEBUG_INFO
           : column == DW_SECT_ABBREV                   ? DEBUG_ABBREV
           : column == DW_SECT_STR_OFFSETS              ? DEBUG_STR_OFFSETS
           : column == DW_SECT_RNGLISTS && version >= 5 ? DEBUG_RNGLISTS
                                                        : DEBUG_PARTS;
}

/* A package's index has a row for each unit, with its offset and size in each section. */
static void cut_from_package(struct debug_sections *unit, const struct debug_sections *package,
                             uint64_t id)
{
    struct cursor index = cursor_over(package->parts[DEBUG_CU_INDEX]);
    const uint64_t version = cursor_fixed(&index, 4), columns = cursor_fixed(&index, 4);
    const uint64_t units = cursor_fixed(&index, 4), slots = cursor_fixed(&index, 4);
    const struct bytes ids = cursor_take(&index, slots * 8), rows = cursor_take(&index, slots * 4);
    const struct bytes offsets = cursor_take(&index, (units + 1) * columns * 4);
    const struct bytes sizes = cursor_take(&index, units * columns * 4);
    uint64_t row = 0;

    for (uint64_t slot = 0; !index.failed && slot < slots && row == 0; slot++)
        row = entry_at(ids, slot, 8) == id ? entry_at(rows, slot, 4) : 0;
    for (uint64_t column = 0; row > 0 && row <= units && column < columns; column++) {
        const enum debug_part part = part_of_column(entry_at(offsets, column, 4), version);
        if (part == DEBUG_PARTS)
            continue;
        struct cursor section = cursor_over(package->parts[part]);
        cursor_take(&section, entry_at(offsets, row * columns + column, 4));
        unit->parts[part] = cursor_take(&section, entry_at(sizes, (row - 1) * columns + column, 4));
    }
}

/* A package's texts are those of all its units. This keeps the unit's own, in the buffer that it
 * returns. */
static void *gather_texts(struct debug_sections *unit, struct bytes texts, Dwarf_Half version)
{
    const struct bytes old = unit->parts[DEBUG_STR_OFFSETS];
    const size_t first = version >= 5 ? STR_OFFSETS_HEADER_BYTES / 4 : 0, room = texts.size + 1;
    char *buffer = allocate(old.size + room, 1);
    struct sink offsets = sink_over(buffer, old.size), own = sink_over(buffer + old.size, room);

    for (size_t i = 0; i < old.size / 4; i++) {
        sink_fixed(&offsets, i < first ? entry_at(old, i, 4) : own.size, 4);
        if (i >= first) {
            sink_bytes(&own, bytes_of_text(text_within(texts, entry_at(old, i, 4))));
            sink_byte(&own, 0);
        }
    }
    unit->parts[DEBUG_STR_OFFSETS] = sink_contents(&offsets);
    unit->parts[DEBUG_STR] = sink_contents(&own);
    return buffer;
}

/* The unit's own table of files is left out, so that libdw takes the skeleton's. */
static int write_unit(const struct debug_sections *split, uint64_t id, Dwarf_Half version)
{
    struct debug_sections unit = {.elf = split->elf};
    void *texts = NULL;

    if (split->parts[DEBUG_CU_INDEX].size > 0) {
        cut_from_package(&unit, split, id);
        if (unit.parts[DEBUG_INFO].size == 0)
            return -1;
        texts = gather_texts(&unit, split->parts[DEBUG_STR], version);
    } else {
        memcpy(unit.parts, split->parts, sizeof unit.parts);
        unit.parts[DEBUG_LINE].size = 0;
    }
    const int descriptor = debug_sections_write_split(&unit);
    free(texts);
    return descriptor;
}

/* The one entry of a unit, and the abbreviation that describes it. */
struct entry {
    struct sink abbreviation, values;
};

static void put_number(struct entry *entry, unsigned attribute, unsigned form, uint64_t number)
{
    sink_varint(&entry->abbreviation, attribute);
    sink_byte(&entry->abbreviation, (uint8_t)form);
    sink_fixed(&entry->values, number, form == DW_FORM_sec_offset ? 4 : 8);
}

static void put_text(struct entry *entry, unsigned attribute, const char *text)
{
    sink_varint(&entry->abbreviation, attribute);
    sink_byte(&entry->abbreviation, DW_FORM_string);
    sink_bytes(&entry->values, (struct bytes){text, strlen(text) + 1});
}

static void put_header(struct sink *unit, Dwarf_Half version, uint64_t id)
{
    sink_fixed(unit, 0, 4); /* the length comes last */
    sink_fixed(unit, version, 2);
    if (version >= 5) {
        sink_byte(unit, DW_UT_skeleton);
        sink_byte(unit, sizeof(Dwarf_Addr));
        sink_fixed(unit, 0, 4);
        sink_fixed(unit, id, 8);
    } else {
        sink_fixed(unit, 0, 4);
        sink_byte(unit, sizeof(Dwarf_Addr));
    }
}

static void copy_skeleton(struct entry *entry, Dwarf_Die *skeleton, Dwarf_Half version,
                          const char *path)
{
    static const unsigned offsets[] = {DW_AT_stmt_list, DW_AT_addr_base, DW_AT_GNU_addr_base,
                                       DW_AT_rnglists_base, DW_AT_GNU_ranges_base};
    const char *folder = die_text(skeleton, DW_AT_comp_dir);
    Dwarf_Attribute attribute;
    Dwarf_Addr base = 0;

    put_header(&entry->values, version, split_dwarf_id(skeleton));
    sink_byte(&entry->values, 1);
    sink_byte(&entry->abbreviation, 1);
    sink_byte(&entry->abbreviation, version >= 5 ? DW_TAG_skeleton_unit : DW_TAG_compile_unit);
    sink_byte(&entry->abbreviation, DW_CHILDREN_no);

    for (size_t i = 0; i < LENGTH(offsets); i++) {
        if (dwarf_hasattr(skeleton, offsets[i]))
            put_number(entry, offsets[i], DW_FORM_sec_offset, die_number(skeleton, offsets[i]));
    }
    dwarf_formaddr(dwarf_attr(skeleton, DW_AT_low_pc, &attribute), &base);
    put_number(entry, DW_AT_low_pc, DW_FORM_addr, base);
    put_number(entry, DW_AT_GNU_dwo_id, DW_FORM_data8, split_dwarf_id(skeleton));
    put_text(entry, version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name, path);
    put_text(entry, DW_AT_comp_dir, folder ? folder : "");

    sink_fixed(&entry->abbreviation, 0, 3);
    struct sink length = sink_over(entry->values.data, 4);
    sink_fixed(&length, entry->values.size - 4, 4);
}

struct split_unit split_unit_open(Dwarf_Die *skeleton, const struct debug_sections *binary,
                                  const struct debug_sections *split)
{
    Dwarf_Half version = 0;
    Dwarf_CU *cu;

    dwarf_cu_info(skeleton->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
    const int descriptor = write_unit(split, split_dwarf_id(skeleton), version);
    if (descriptor < 0)
        return (struct split_unit){0};

    char *buffer = allocate(ABBREVIATION_BYTES + SKELETON_BYTES, 1);
    struct entry entry = {sink_over(buffer, ABBREVIATION_BYTES),
                          sink_over(buffer + ABBREVIATION_BYTES, SKELETON_BYTES)};
    struct debug_sections sections = *binary;
    copy_skeleton(&entry, skeleton, version, phrase_of("/proc/self/fd/%d", descriptor).text);
    sections.parts[DEBUG_INFO] = sink_contents(&entry.values);
    sections.parts[DEBUG_ABBREV] = sink_contents(&entry.abbreviation);

    struct split_unit unit = {.dwarf = debug_sections_begin(&sections), .skeleton = buffer};
    if (dwarf_get_units(unit.dwarf, NULL, &cu, NULL, NULL, NULL, &unit.die) != 0 ||
        !unit.die.addr) {
        split_unit_close(unit);
        unit = (struct split_unit){0};
    }
    close(descriptor);
    return unit;
}

void split_unit_close(struct split_unit unit)
{
    debug_sections_end(unit.dwarf);
    free(unit.skeleton);
}
