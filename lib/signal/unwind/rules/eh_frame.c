#include "signal/unwind/rules/eh_frame.h"

#include "arch/hot.h"

/* How an address is stored: a form in the low bits, and what it counts from above them. */
enum {
    FORM_WORD = 0x00,
    FORM_UNSIGNED_4 = 0x03,
    FORM_UNSIGNED_8 = 0x04,
    FORM_SIGNED_4 = 0x0b,
    FORM_SIGNED_8 = 0x0c,
    FORM_MASK = 0x0f,
    FROM_ITS_PLACE = 0x10,
};

HOT_ON_MISS int64_t eh_frame_signed(struct cursor *cursor)
{
    const uint8_t *const start = cursor->at;
    const uint64_t value = cursor_varint(cursor);
    const size_t bits = 7 * (size_t)(cursor->at - start);

    return (int64_t)(bits > 0 && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits
                                                                  : value);
}

static HOT_ON_MISS uint64_t take_number(struct cursor *cursor, uint64_t encoding)
{
    switch (encoding & FORM_MASK) {
    case FORM_SIGNED_4:
        return (uint64_t)(int32_t)cursor_fixed(cursor, 4);
    case FORM_UNSIGNED_4:
        return cursor_fixed(cursor, 4);
    case FORM_WORD:
    case FORM_UNSIGNED_8:
    case FORM_SIGNED_8:
        return cursor_fixed(cursor, 8);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

static uintptr_t take_address(struct cursor *cursor, uint8_t encoding, uintptr_t place)
{
    const uintptr_t origin = encoding & FROM_ITS_PLACE ? place : 0;

    if (encoding & ~(FORM_MASK | FROM_ITS_PLACE))
        cursor_fail(cursor);
    return origin + take_number(cursor, encoding);
}

/* What follows an entry's length. It has failed unless all of that is among `around`. */
static HOT_ON_MISS struct cursor open_entry(struct segment around, uintptr_t address)
{
    struct cursor cursor = cursor_over(segment_from(around, address));
    const struct bytes body = cursor_take(&cursor, cursor_fixed(&cursor, 4));

    return cursor.failed ? cursor : cursor_over(body);
}

/* Each letter after the "z" announces a field of `data`. */
static bool read_augmentation(const uint8_t *letters, struct cursor data, struct fde *fde)
{
    for (; *letters && !data.failed; letters++) {
        if (*letters == 'R')
            fde->address_encoding = (uint8_t)cursor_fixed(&data, 1);
        else if (*letters == 'P')
            take_number(&data, cursor_fixed(&data, 1));
        else if (*letters == 'L')
            cursor_take(&data, 1);
        else
            fde->is_special = true;
    }
    return !data.failed;
}

static HOT_ON_MISS bool read_cie(struct cursor cie, struct fde *fde)
{
    const uint64_t id = cursor_fixed(&cie, 4), version = cursor_fixed(&cie, 1);
    const uint8_t *const letters = cie.at;

    if (id != 0 || (version != 1 && version != 3))
        return false;
    while (cursor_fixed(&cie, 1) != 0)
        continue;
    *fde = (struct fde){.code_factor = cursor_varint(&cie)};
    fde->data_factor = eh_frame_signed(&cie);
    fde->return_column = version == 1 ? cursor_fixed(&cie, 1) : cursor_varint(&cie);
    if (cie.failed || fde->code_factor == 0 || (*letters != 'z' && *letters != '\0'))
        return false;
    fde->has_extras = *letters == 'z';
    if (fde->has_extras && !read_augmentation(letters + 1, cursor_over(cursor_sized(&cie)), fde))
        return false;
    fde->common_program = cursor_take(&cie, cie.left);
    return !cie.failed;
}

HOT_ON_MISS enum eh_frame_entry eh_frame_read(struct segment around, uintptr_t *at, struct fde *fde)
{
    const uintptr_t body = *at + 4;
    struct cursor entry = open_entry(around, *at);
    const struct cursor whole = entry;
    const uint64_t back_to_cie = cursor_fixed(&entry, 4);

    if (entry.failed)
        return EH_FRAME_END;
    *at = body + whole.left;
    if (back_to_cie == 0)
        return read_cie(whole, fde) ? EH_FRAME_CIE : EH_FRAME_UNREADABLE;
    if (!read_cie(open_entry(around, body - back_to_cie), fde))
        return EH_FRAME_UNREADABLE;
    fde->start = take_address(&entry, fde->address_encoding, body + 4);
    fde->size = take_number(&entry, fde->address_encoding);
    if (fde->has_extras)
        cursor_sized(&entry);
    fde->program = cursor_take(&entry, entry.left);
    return entry.failed ? EH_FRAME_UNREADABLE : EH_FRAME_FDE;
}

HOT_ON_MISS struct eh_frame_index eh_frame_index_at(struct segment around, uintptr_t address)
{
    /* Version 1, with a table of 32-bit offsets: what every linker writes if it writes one. */
    enum { USUAL_FORM = 0x3b031b01 };
    const struct bytes rest = segment_from(around, address);
    const struct {
        uint32_t form;
        int32_t section;
        uint32_t count;
        struct eh_frame_row rows[];
    } * header;

    if ((uintptr_t)rest.data % _Alignof(struct eh_frame_row) != 0 || rest.size < sizeof *header)
        return (struct eh_frame_index){0};
    header = rest.data;
    return header->form == USUAL_FORM &&
                   header->count <= (rest.size - sizeof *header) / sizeof *header->rows
               ? (struct eh_frame_index){address, header->rows, header->count}
               : (struct eh_frame_index){0};
}

HOT_ON_MISS uintptr_t eh_frame_find(struct eh_frame_index index, uintptr_t address)
{
    const int64_t wanted = (int64_t)(address - index.origin);
    const struct eh_frame_row *row = index.rows;

    /* The table is seldom in the cache, so both rows that may come next are fetched meanwhile. */
    for (size_t left = index.count; left > 1; left -= left / 2) {
        __builtin_prefetch(row + left / 4);
        __builtin_prefetch(row + left / 2 + left / 4);
        row += row[left / 2].start <= wanted ? left / 2 : 0;
    }
    return index.count > 0 && row->start <= wanted ? index.origin + (uintptr_t)row->fde : 0;
}
