#include "signal/language/python_lines.h"

struct table {
    struct reader *reader;
    struct address_range left;
};

static bool has_more(const struct table *table)
{
    return table->left.low < table->left.high;
}

static uint8_t peek(struct table *table)
{
    if (read_bytes(table->reader, table->left.low, 1).size == 0)
        table->left.high = table->left.low;
    return has_more(table) ? (uint8_t)read_number(table->reader, table->left.low, 1) : 0;
}

static uint8_t take(struct table *table)
{
    const uint8_t byte = peek(table);

    table->left.low++;
    return byte;
}

/* Pairs of steps, in bytes and lines. A pair's line holds from the end of its bytes in 3.9, and
 * from their start in 3.10. */
static int64_t from_pairs(struct table *table, uint64_t instruction, bool holds_from_start)
{
    enum { NO_LINE = -128 };
    int64_t line = 0;

    for (uint64_t end = 0; has_more(table) && end <= 2 * instruction;) {
        end += take(table);
        const int8_t step = (int8_t)take(table);
        if (holds_from_start ? step != NO_LINE : end <= 2 * instruction)
            line += step;
    }
    return line;
}

static int64_t take_signed(struct table *table)
{
    enum { GOES_ON = 64 };
    uint64_t number = 0, byte = GOES_ON;

    for (unsigned shift = 0; byte & GOES_ON && shift < 36; shift += 6) {
        byte = take(table);
        number |= byte % GOES_ON << shift;
    }
    return number & 1 ? -(int64_t)(number >> 1) : (int64_t)(number >> 1);
}

/* An entry's first byte, and no other, has the top bit set. Then come its form and its length. */
static int64_t from_locations(struct table *table, uint64_t instruction)
{
    enum { IS_FIRST = 128, SAME_LINE = 10, NO_COLUMNS = 13, LONG = 14 };
    int64_t line = 0;

    for (uint64_t end = 0; has_more(table) && end <= instruction;) {
        const uint8_t first = take(table);
        const int form = first >> 3 & 15;
        end += (first & 7u) + 1;
        if (form == NO_COLUMNS || form == LONG)
            line += take_signed(table);
        else if (form > SAME_LINE && form < NO_COLUMNS)
            line += form - SAME_LINE;
        while (has_more(table) && !(peek(table) & IS_FIRST))
            table->left.low++;
    }
    return line;
}

int64_t python_line_offset(struct reader *reader, struct address_range table, uint64_t instruction)
{
    const unsigned minor = reader->python->layout->minor;
    struct table rest = {reader, table};

    return minor >= 11 ? from_locations(&rest, instruction)
                       : from_pairs(&rest, instruction, minor == 10);
}
