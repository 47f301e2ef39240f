#include "signal/unwind/eh_frame.h"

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

static uintptr_t take_address(struct cursor *cursor, uint8_t encoding)
{
    const uintptr_t origin = encoding & FROM_ITS_PLACE ? (uintptr_t)cursor->at : 0;

    if (encoding & ~(FORM_MASK | FROM_ITS_PLACE))
        cursor_fail(cursor);
    return origin + take_number(cursor, encoding);
}

/* What follows an entry's length. It has failed unless all of that is among `around`. */
static HOT_ON_MISS struct cursor open_entry(struct bytes around, uintptr_t address)
{
    struct cursor cursor = cursor_over(around);

    cursor_take(&cursor, address - (uintptr_t)around.data);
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

HOT_ON_MISS enum eh_frame_entry eh_frame_read(struct bytes around, const uint8_t **at,
                                              struct fde *fde)
{
    struct cursor entry = open_entry(around, (uintptr_t)*at);
    const struct cursor whole = entry;
    const uint64_t back_to_cie = cursor_fixed(&entry, 4);

    if (entry.failed)
        return EH_FRAME_END;
    *at = whole.at + whole.left;
    if (back_to_cie == 0)
        return read_cie(whole, fde) ? EH_FRAME_CIE : EH_FRAME_UNREADABLE;
    if (!read_cie(open_entry(around, (uintptr_t)whole.at - back_to_cie), fde))
        return EH_FRAME_UNREADABLE;
    fde->start = take_address(&entry, fde->address_encoding);
    fde->size = take_number(&entry, fde->address_encoding);
    if (fde->has_extras)
        cursor_sized(&entry);
    fde->program = cursor_take(&entry, entry.left);
    return entry.failed ? EH_FRAME_UNREADABLE : EH_FRAME_FDE;
}
