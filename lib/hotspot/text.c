#include "hotspot/text.h"

enum { SURROGATE_BYTES = 3, PAIR_BYTES = 6, HIGH = 0xa, LOW = 0xb };

static bool is_surrogate(const uint8_t *bytes, unsigned half)
{
    return bytes[0] == 0xed && bytes[1] >> 4 == half;
}

static uint32_t ten_bits_of(const uint8_t *surrogate)
{
    return (surrogate[1] & 0xfu) << 6 | (surrogate[2] & 0x3fu);
}

void java_text_add(struct sink *sink, struct bytes text)
{
    for (const uint8_t *at = text.data, *const end = at + text.size; at < end;) {
        if (end - at < PAIR_BYTES || !is_surrogate(at, HIGH) ||
            !is_surrogate(at + SURROGATE_BYTES, LOW)) {
            sink_byte(sink, *at++);
            continue;
        }
        const uint32_t code = 0x10000 + (ten_bits_of(at) << 10 | ten_bits_of(at + SURROGATE_BYTES));
        sink_byte(sink, (uint8_t)(0xf0 | code >> 18));
        for (int shift = 12; shift >= 0; shift -= 6)
            sink_byte(sink, (uint8_t)(0x80 | (code >> shift & 0x3f)));
        at += PAIR_BYTES;
    }
}
