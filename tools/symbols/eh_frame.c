#include "symbols/eh_frame.h"

/* Version 1, and the three encodings that every linker uses: 01 1b 03 3b. */
enum { USUAL_HEADER = 0x3b031b01, ENTRY_BYTES = 8 };

struct eh_frame eh_frame_of(Elf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME)
            continue;
        struct cursor header = elf_bytes_at(elf, segment.p_vaddr);
        if (cursor_fixed(&header, 4) != USUAL_HEADER)
            break;
        cursor_take(&header, 4); /* where .eh_frame is */
        const uint64_t count = cursor_fixed(&header, 4);
        return (struct eh_frame){elf, segment.p_vaddr, cursor_take(&header, count * ENTRY_BYTES)};
    }
    return (struct eh_frame){0};
}

/* An entry is two addresses: that of a function (0) and that of its description (1). */
static uint64_t table_address(const struct eh_frame *frames, size_t entry, size_t which)
{
    struct cursor cursor = cursor_over(frames->table);

    cursor_take(&cursor, entry * ENTRY_BYTES + which * 4);
    return frames->header_address + (uint64_t)(int32_t)cursor_fixed(&cursor, 4);
}

/* A description's start and size are as wide as each other: 4 bytes, or 8 in the large code model,
 * where the start is signed and relative or else absolute. The start that fits tells which. */
static uint64_t size_of_function(Elf *elf, uint64_t description, uint64_t start)
{
    const uint64_t field = description + 8; /* past the length and the link to the CIE */
    struct cursor wide = elf_bytes_at(elf, field), narrow = wide;
    const uint64_t wide_start = cursor_fixed(&wide, 8);

    if (wide_start == start || field + wide_start == start)
        return cursor_fixed(&wide, 8);
    cursor_take(&narrow, 4);
    return cursor_fixed(&narrow, 4);
}

struct extent eh_frame_up_to(const struct eh_frame *frames, uint64_t address)
{
    size_t low = 0, high = frames->table.size / ENTRY_BYTES;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (table_address(frames, middle, 0) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return (struct extent){0};
    const uint64_t start = table_address(frames, low - 1, 0);
    return (struct extent){start,
                           size_of_function(frames->elf, table_address(frames, low - 1, 1), start)};
}
